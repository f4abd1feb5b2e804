package io.gpuflux.bench;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRun;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Requirements;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the machine can do at best. */
final class Limits {
    static final String COPY = "limit-copy";
    static final String TRANSFER = "limit-transfer";
    static final String LAUNCH = "limit-launch";

    private static final int BATCH = Math.min(1 << 20, Data.VALUES);
    private static final String EMPTY_KERNEL = "kernel void nothing(global int *unused) {}";

    private Limits() {}

    static List<Workload> all() {
        return List.of(
                limit(COPY, Data.VALUES)
                        .baseline("heap arrays to native memory, on all cores", () -> copy(AllCores.COUNT))
                        .add(Entrant.peer("heap arrays to native memory, one thread", () -> copy(1))),
                onDevice(
                        TRANSFER,
                        Data.VALUES,
                        "pinned memory to the device",
                        () -> new OnQueue(true, run -> {
                            for (int sent = 0; sent < Data.VALUES; sent += BATCH) {
                                run.upload((long) BATCH * Double.BYTES);
                            }
                        })),
                onDevice(
                        LAUNCH,
                        1,
                        "an empty launch and its wait",
                        () -> new OnQueue(false, run -> {
                            run.launch("nothing", 1, 1, run.outputBuffer());
                            run.download(0, 0);
                        })));
    }

    private static Workload limit(String name, int values) {
        return new Workload(name, () -> values, null, 0);
    }

    private static Workload onDevice(String name, int values, String label, Supplier<Contender> make) {
        return limit(name, values).add(new Entrant(label, Entrant.Role.BASELINE, make).in(SetUp.OPENCL));
    }

    /** The target is as large as the data, so that neither stays in a cache. */
    private static Contender copy(int threads) {
        List<double[]> arrays = Data.arrays(Data.VALUES, Data.ARRAY_LENGTH);
        List<DoubleBuffer> targets = arrays.stream()
                .map(array -> ByteBuffer.allocateDirect(array.length * Double.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .asDoubleBuffer())
                .toList();
        return results -> AllCores.share(
                threads, arrays.size(), thread -> targets, (to, i) -> to.get(i).put(0, arrays.get(i)));
    }

    /** Calls the default scheduler's first device through the OpenCL layer, with no plan and no Flux. */
    private static final class OnQueue implements Contender {
        private final DeviceRuntime context;
        private final CommandQueue queue;
        private final DeviceRun run;
        private final Consumer<DeviceRun> work;

        OnQueue(boolean pinned, Consumer<DeviceRun> work) {
            DeviceInfo info;
            try (GpuScheduler scheduler = GpuScheduler.create()) {
                info = scheduler.devices().get(0);
            }
            FoundDevice device = Discovery.find(OpenCl.load()).devices().stream()
                    .filter(found -> found.info().equals(info))
                    .findFirst()
                    .orElseThrow();
            FoundDevice reached = pinned ? device.withTransfer(Transfer.PINNED) : device;
            this.context = new DeviceRuntime(OpenCl.load(), reached, new MemoryBudget(1L << 30), null, new Meters());
            this.queue = context.openQueue();
            this.run = queue.begin(
                    new Requirements(EMPTY_KERNEL, (long) BATCH * Double.BYTES, 4, Map.of(), List.of(), () -> {}));
            this.work = work;
        }

        @Override
        public void run(Consumer<Object> results) {
            work.accept(run);
        }

        @Override
        public void close() {
            run.close();
            queue.close();
            context.close();
        }
    }
}
