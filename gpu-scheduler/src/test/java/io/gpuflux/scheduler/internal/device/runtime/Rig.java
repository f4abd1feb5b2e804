package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.nio.IntBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A context on a real device, with a small job to run on it. Closing it checks that nothing was leaked or misused. */
public final class Rig implements AutoCloseable {
    public static final int ITEMS = 64;
    public static final String SOURCE = """
            kernel void scale(global const int *in, global int *scratch, global const int *table, int factor) {
                scratch[get_global_id(0)] = in[get_global_id(0)] * factor + table[0];
            }
            kernel void mirror(global const int *scratch, global int *out, local int *tile, long shift) {
                size_t i = get_local_id(0);
                tile[i] = scratch[get_global_id(0)];
                barrier(CLK_LOCAL_MEM_FENCE);
                out[get_global_id(0)] += tile[get_local_size(0) - 1 - i] + (int) (shift >> 32);
            }
            """;

    public static final Device.Watch UNWATCHED = new Device.Watch() {
        @Override
        public void started() {}

        @Override
        public boolean answered() {
            return true;
        }
    };

    static final String SCRATCH = "scratch";

    private static final int GROUP = 8;
    private static byte[] binary;

    public final WatchedDriver watched;
    public final Meters meters = new Meters();
    public final DeviceRuntime context;

    public Rig(Transfer transfer) {
        this(device().withTransfer(transfer), new MemoryBudget(1 << 24), null);
    }

    public Rig(FoundDevice device, MemoryBudget budget, DiskCache disk) {
        watched = new WatchedDriver(quickDriver());
        context = new DeviceRuntime(watched.driver(), device, budget, disk, meters);
    }

    Rig(MemoryBudget budget, Executor threads) {
        watched = new WatchedDriver(quickDriver());
        context = new DeviceRuntime(
                watched.driver(), device().withTransfer(Transfer.PLAIN), budget, null, meters, threads);
    }

    /** Returns the device that tests use. Without one the test is skipped, or in CI fails. */
    public static FoundDevice device() {
        Discovery discovery;
        try {
            discovery = Discovery.find(OpenCl.load());
        } catch (DeviceException e) {
            discovery = new Discovery(List.of(), List.of(e.getMessage()));
        }
        Optional<FoundDevice> chosen = choose(discovery);
        require(chosen.isPresent(), "No OpenCL device with all of Java's arithmetic: " + discovery);
        return chosen.orElseThrow();
    }

    /** Returns the first device that has all of Java's arithmetic. A GPU is rarely at hand, so it goes before the others. */
    public static Optional<FoundDevice> choose(Discovery discovery) {
        return discovery.devices().stream()
                .filter(device -> device.limits().lacks().isEmpty())
                .min(Comparator.comparing(device -> device.info().kind() != DeviceInfo.Kind.GPU));
    }

    public static void require(boolean present, String otherwise) {
        assertThat(present || !"true".equals(System.getenv("CI"))).as(otherwise).isTrue();
        assumeTrue(present, otherwise);
    }

    /** Returns a source that is new to the caches, and has the same kernels. */
    public static String variant(Object name) {
        return SOURCE + "// " + name + "\n";
    }

    public static Requirements needs(String source, Object owner, int offset) {
        return new Requirements(
                source, 4 * ITEMS, 4 * ITEMS, Map.of(SCRATCH, 4L * ITEMS), List.of(table(owner, offset)), () -> {});
    }

    static Resident table(Object owner, int offset) {
        return new Resident(owner, "table", Integer.BYTES, (chunk, from) -> chunk.putInt(offset));
    }

    /** Runs both kernels, and throws unless every value is right. */
    public static void compute(DeviceRun run, Object owner, int factor, int offset) {
        IntBuffer input = run.input().asIntBuffer();
        for (int i = 0; i < ITEMS; i++) {
            input.put(i, i);
        }
        run.upload(4 * ITEMS);
        run.launch(
                "scale",
                ITEMS / GROUP,
                GROUP,
                run.inputBuffer(),
                run.scratch(SCRATCH),
                run.resident(table(owner, offset)),
                factor);
        run.clear(run.outputBuffer(), 0, 4 * ITEMS);
        run.launch(
                "mirror",
                ITEMS / GROUP,
                GROUP,
                run.scratch(SCRATCH),
                run.outputBuffer(),
                new LocalMemory(4 * GROUP),
                5L << 32);
        run.download(0, 4 * ITEMS);
        IntBuffer output = run.output().asIntBuffer();
        for (int i = 0; i < ITEMS; i++) {
            int expected = (i ^ (GROUP - 1)) * factor + offset + 5;
            if (output.get(i) != expected) {
                throw new AssertionError("Item " + i + " is " + output.get(i) + ", not " + expected);
            }
        }
    }

    public static void job(CommandQueue queue, String source, int factor) {
        try (DeviceRun run = queue.begin(needs(source, Rig.class, 1000))) {
            compute(run, Rig.class, factor, 1000);
        }
    }

    /** Runs the job on a queue of its own. */
    public void job(String source) {
        try (CommandQueue queue = context.openQueue()) {
            job(queue, source, 3);
        }
    }

    public static <T> CompletableFuture<T> async(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Daemon.of("test-worker", () -> {
                    try {
                        result.complete(work.call());
                    } catch (Throwable e) {
                        result.completeExceptionally(e);
                    }
                })
                .start();
        return result;
    }

    public static void eventually(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as(what).isPositive();
            LockSupport.parkNanos(1_000_000);
        }
    }

    @Override
    public void close() {
        assertThat(meters.bytesInUse).hasValue(0);
        context.close();
        eventually(
                "every handle is released", () -> watched.liveHandles().isEmpty() && meters.bytesAllocated.get() == 0);
        assertThat(watched.misuses()).isEmpty();
    }

    /** The real driver, but the job's source and its variants are compiled only once, so that tests can be many. */
    private static Driver quickDriver() {
        Driver real = OpenCl.load();
        return WatchedDriver.intercept(real, (method, arguments, call) -> {
            if (method.equals("buildProgram") && ((String) arguments[2]).startsWith(SOURCE)) {
                Handle context = (Handle) arguments[0];
                Handle device = (Handle) arguments[1];
                String options = (String) arguments[3];
                return real.loadProgram(context, device, binary(real, context, device, options), options);
            }
            return call.call();
        });
    }

    private static synchronized byte[] binary(Driver real, Handle context, Handle device, String options) {
        if (binary == null) {
            Handle program = real.buildProgram(context, device, SOURCE, options);
            binary = real.binary(program);
            real.release(program);
        }
        return binary;
    }
}
