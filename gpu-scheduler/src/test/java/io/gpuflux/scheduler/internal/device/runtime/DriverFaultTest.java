package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.DeviceException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DriverFaultTest {
    @ParameterizedTest
    @EnumSource
    void eachCallMayFailOnceOrFromThenOnAndNothingLeaks(Transfer transfer) {
        FoundDevice device = Rig.device().withTransfer(transfer);
        Rig clean = new Rig(transfer);
        clean.job(Rig.SOURCE);
        clean.close();
        int calls = clean.watched.calls.size();
        assertThat(calls).isGreaterThan(30);

        for (int first = 0; first < calls; first++) {
            failAndRecover(device, first, first);
            failAndRecover(device, first, Integer.MAX_VALUE);
        }
    }

    private static void failAndRecover(FoundDevice device, int first, int last) {
        AtomicInteger next = new AtomicInteger();
        AtomicInteger until = new AtomicInteger(last);
        AtomicInteger faults = new AtomicInteger();
        try (Rig rig = new Rig(device, new MemoryBudget(1 << 20), null);
                CommandQueue queue = rig.context.openQueue()) {
            rig.watched.interceptor = (method, arguments, real) -> {
                int call = next.getAndIncrement();
                if (call < first || call > until.get()) {
                    return real.call();
                }
                if (method.equals("release")) {
                    real.call();
                } else {
                    faults.incrementAndGet();
                }
                throw new DeviceException(method + " failed with CL_OUT_OF_RESOURCES");
            };
            try {
                Rig.job(queue, Rig.SOURCE, 2);
                assertThat(faults).as("faults that went unreported").hasValue(0);
            } catch (DeviceException e) {
                assertThat(e).hasMessageContainingAll(device.info().name(), "CL_OUT_OF_RESOURCES");
            }
            assertThat(rig.meters.bytesInUse).hasValue(0);

            until.set(-1);
            Rig.job(queue, Rig.SOURCE, 3);
            until.set(last);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"createPinnedBuffer", "write", "launch", "read"})
    void aWorkerThatIsInTheDriverWhenTheContextClosesFreesWhenItLeaves(String stuckIn) throws InterruptedException {
        try (Rig rig = new Rig(Transfer.PINNED)) {
            CountDownLatch answer = new CountDownLatch(1);
            CompletableFuture<?> worker = stick(rig, stuckIn, answer);

            rig.context.close();
            assertThat(rig.watched.calls).doesNotContain("release");
            answer.countDown();

            worker.join();
            assertThatThrownBy(() -> rig.job(Rig.SOURCE)).hasMessageContaining("closed");
            assertThat(rig.context.prepare(Rig.SOURCE)).isCompletedExceptionally();
        }
    }

    @ParameterizedTest
    @CsvSource({"createContext, 0", "buildProgram, 1"})
    void closingWakesAWorkerThatWaitsForABuild(String stuckIn, int compilations) throws InterruptedException {
        try (Rig rig = new Rig(Transfer.PINNED)) {
            CountDownLatch answer = new CountDownLatch(1);
            CompletableFuture<?> worker = stick(rig, stuckIn, answer);

            rig.context.close();

            assertThatThrownBy(worker::join)
                    .cause()
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("closed");
            answer.countDown();
            Rig.eventually(
                    "the build ends",
                    () -> rig.watched.count("release") > 0
                            && rig.watched.liveHandles().isEmpty());
            assertThat(rig.meters.kernelCompilations).hasValue(compilations);
            assertThat(rig.watched.count("buildProgram")).isEqualTo(compilations);
        }
    }

    @Test
    void aResetStartsAfreshBesideAStuckWorker() throws InterruptedException {
        try (Rig rig = new Rig(Transfer.PINNED);
                CommandQueue queue = rig.context.openQueue()) {
            Rig.job(queue, Rig.SOURCE, 1);
            CountDownLatch answer = new CountDownLatch(1);
            CompletableFuture<?> worker = stick(rig, "read", answer);

            rig.context.reset();
            Rig.job(queue, Rig.SOURCE, 2);

            assertThat(rig.watched.count("createContext")).isEqualTo(2);
            assertThat(rig.meters.kernelCompilations).hasValue(2);
            answer.countDown();
            worker.join();
        }
    }

    @Test
    void aRunThatIsAbandonedWaitsForItsKernelsBeforeItsMemoryIsReused() {
        try (Rig rig = new Rig(Transfer.SHARED);
                CommandQueue queue = rig.context.openQueue()) {
            try (DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 0))) {
                run.launch(
                        "scale",
                        8,
                        8,
                        run.inputBuffer(),
                        run.scratch(Rig.SCRATCH),
                        run.resident(Rig.table(this, 0)),
                        1);
            }

            assertThat(rig.watched.calls).endsWith("launch", "finish");
        }
    }

    /** Starts a job, and returns once it hangs in its first call of a method. */
    private static CompletableFuture<?> stick(Rig rig, String stuckIn, CountDownLatch answer)
            throws InterruptedException {
        CountDownLatch stuck = new CountDownLatch(1);
        rig.watched.interceptor = (method, arguments, real) -> {
            if (method.equals(stuckIn) && stuck.getCount() == 1) {
                stuck.countDown();
                // Native code is deaf to interrupts.
                Rig.async(() -> answer.await(1, TimeUnit.HOURS)).join();
                Thread.interrupted();
            }
            return real.call();
        };
        CompletableFuture<?> worker = Rig.async(() -> {
            rig.job(Rig.SOURCE);
            return true;
        });
        stuck.await();
        return worker;
    }
}
