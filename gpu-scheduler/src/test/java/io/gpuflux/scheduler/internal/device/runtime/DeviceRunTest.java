package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceRunTest {
    @ParameterizedTest
    @EnumSource
    void theSteadyStateAllocatesNothingAndSetsOnlyChangedArguments(Transfer transfer) {
        assumeTrue(transfer != Transfer.SHARED || Rig.device().transfer() == Transfer.SHARED);
        try (Rig rig = new Rig(transfer);
                CommandQueue queue = rig.context.openQueue()) {
            Rig.job(queue, Rig.SOURCE, 1);
            assertThat(rig.watched.count("map")).isEqualTo(transfer == Transfer.PINNED ? 1 : 0);
            Rig.job(queue, Rig.SOURCE, 2);
            rig.watched.calls.clear();

            Rig.job(queue, Rig.SOURCE, 3);

            assertThat(String.join(" ", rig.watched.calls))
                    .isEqualTo(
                            transfer == Transfer.SHARED
                                    ? "setArgument launch clear launch finish"
                                    : "write setArgument launch clear launch read");
            assertThat(rig.meters.kernelLaunches).hasValue(6);
            assertThat(rig.meters.bytesToDevice).hasValue(3 * 256 + 4);
            assertThat(rig.meters.bytesFromDevice).hasValue(3 * 256);
            assertThat(rig.meters.kernelNanos).hasPositiveValue();
            assertThat(rig.meters.bytesAllocated).hasPositiveValue();
        }
    }

    @Test
    void anIntegratedGpuStagesNothingAndSharesWholeCacheLines() {
        try (Rig rig = new Rig(Transfer.UNIFIED)) {
            rig.job(Rig.SOURCE);

            assertThat(rig.watched.count("createPinnedBuffer")).isZero();
            assertThat(rig.watched.count("allocateHost")).isEqualTo(3);
            assertThat(rig.watched.count("createSharedBuffer")).isEqualTo(3);
            assertThat(rig.meters.bytesAllocated).hasValue(3 * 4096 + 64);
        }
    }

    @Test
    void aDeviceThatKeepsItsOwnCopyOfHostMemoryIsStaged() {
        try (Rig rig = new Rig(Transfer.SHARED)) {
            rig.watched.interceptor = (method, arguments, real) -> method.equals("createSharedBuffer")
                    ? OpenCl.load().createBuffer((Handle) arguments[0], 4096)
                    : real.call();

            rig.job(Rig.SOURCE);

            assertThat(rig.watched.count("createSharedBuffer")).isOne();
            assertThat(rig.watched.count("write")).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @EnumSource
    void clearsAndDownloadsTouchOnlyTheirRanges(Transfer transfer) {
        try (Rig rig = new Rig(transfer);
                CommandQueue queue = rig.context.openQueue();
                DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, -1000))) {
            Rig.compute(run, this, 1, -1000);
            ByteBuffer expected = ByteBuffer.allocate(256).put(run.output()).clear();
            expected.put(5, new byte[6]).put(32, new byte[64]);

            run.clear(run.outputBuffer(), 5, 6);
            run.clear(run.outputBuffer(), 32, 64);
            run.download(0, 20);
            run.download(20, 236);

            assertThat(run.output()).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everySizeMayBeZero(Transfer transfer) {
        Resident empty = new Resident(this, "empty", 0, (chunk, offset) -> {});
        try (Rig rig = new Rig(transfer);
                CommandQueue queue = rig.context.openQueue();
                DeviceRun run = queue.begin(
                        new Requirements(Rig.SOURCE, 0, 0, Map.of(Rig.SCRATCH, 0L), List.of(empty, empty), () -> {}))) {
            run.upload(0);
            run.clear(run.scratch(Rig.SCRATCH), 0, 0);
            run.launch("scale", 0, 8, run.inputBuffer(), run.scratch(Rig.SCRATCH), run.resident(empty), 1);
            run.download(0, 0);

            assertThat(run.output().capacity()).isZero();
            assertThat(run.resident(new Resident(this, "empty", 0, (chunk, offset) -> {})))
                    .isSameAs(run.resident(empty));
        }
    }

    @Test
    void nothingHappensBeforeFirstUseAndNothingIsAllocatedBeforeTheStart() {
        try (Rig rig = new Rig(Transfer.PINNED);
                CommandQueue queue = rig.context.openQueue()) {
            rig.context.trim();
            assertThat(rig.watched.calls).isEmpty();

            queue.begin(new Requirements(Rig.SOURCE, 8, 8, Map.of(), List.of(), () -> rig.watched.calls.add("started")))
                    .close();

            assertThat(rig.watched.calls).startsWith("createContext", "createQueue", "buildProgram", "started");
        }
    }

    @Test
    void misuseIsRefusedBeforeItReachesTheDriver() {
        try (Rig rig = new Rig(Transfer.PLAIN);
                CommandQueue queue = rig.context.openQueue();
                CommandQueue other = rig.context.openQueue();
                DeviceRun foreign = other.begin(Rig.needs(Rig.SOURCE, this, 0))) {
            DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 0));

            assertThatThrownBy(() -> run.upload(257)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> run.download(1, 256)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> run.clear(run.scratch(Rig.SCRATCH), 0, 257))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> run.clear(run.resident(Rig.table(this, 0)), 0, 4))
                    .hasMessageContaining("can be cleared");
            assertThatThrownBy(() -> run.launch("scale", 1, 1, 1.5)).hasMessageContaining("not 1.5");
            assertThatThrownBy(() -> run.launch("scale", 1, 1, foreign.scratch(Rig.SCRATCH)))
                    .hasMessageContaining("another run");
            assertThatThrownBy(() -> queue.begin(Rig.needs(Rig.SOURCE, this, 0)))
                    .hasMessageContaining("still open");
            run.close();
            assertThatThrownBy(run::input).hasMessage("The run is closed");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void errorsNameTheDeviceTheCallAndTheCodeWhetherOrNotJoclThrows(boolean joclThrows) {
        String name = Rig.device().info().name();
        CL.setExceptionsEnabled(joclThrows);
        try (Rig rig = new Rig(Transfer.PLAIN);
                CommandQueue queue = rig.context.openQueue();
                DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 0))) {
            assertThatThrownBy(() -> run.launch("absent", 1, 1))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll(name, "clCreateKernel(absent)", "CL_INVALID_KERNEL_NAME");
            assertThatThrownBy(() -> run.launch("scale", 1, 1))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll(name, "clEnqueueNDRangeKernel(scale", "CL_INVALID_KERNEL_ARGS");
        } finally {
            CL.setExceptionsEnabled(false);
        }
    }
}
