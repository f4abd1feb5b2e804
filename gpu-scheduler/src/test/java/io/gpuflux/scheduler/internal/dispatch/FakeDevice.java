package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.DeviceDescription;
import io.gpuflux.scheduler.internal.backend.FallbackDevice.DirectRunner;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** A device that does what a test tells it to, and computes its answers on the JVM. */
public final class FakeDevice implements Device {
    /** What happens in a run before the answer is computed. Runs are counted from 0. */
    interface Behaviour {
        void run(int run, Batch batch, Watch watch) throws InterruptedException;
    }

    static final Behaviour HEALTHY = (run, batch, watch) -> watch.started();

    final Meters meters = new Meters();
    final AtomicInteger runs = new AtomicInteger();
    final AtomicInteger builds = new AtomicInteger();
    final AtomicInteger resets = new AtomicInteger();
    final AtomicInteger trims = new AtomicInteger();
    final AtomicInteger openRunners = new AtomicInteger();
    final AtomicInteger closes = new AtomicInteger();
    final AtomicInteger refusedAnswers = new AtomicInteger();
    volatile Behaviour behaviour = HEALTHY;
    volatile Supplier<CompletableFuture<?>> build = () -> CompletableFuture.completedFuture(null);
    volatile RuntimeException refusal;
    volatile boolean flagsEverything;
    volatile long nanosSinceCompiling = Long.MAX_VALUE;
    volatile int cores = 2;
    volatile String inexact;

    private final DeviceInfo info;

    public FakeDevice(int id, Kind kind) {
        info = new DeviceDescription(id, "fake-" + id, "vendor", "driver", kind, 1L << 30, 4);
    }

    /** Fails, in the driver, the runs that pass a test. */
    public void failRuns(IntPredicate which) {
        behaviour = (run, batch, watch) -> {
            watch.started();
            if (which.test(run)) {
                throw new DeviceException("clFinish: CL_OUT_OF_RESOURCES");
            }
        };
    }

    /** Keeps in the driver, deaf to interrupts, the runs that pass a test, until the returned gate opens. */
    CompletableFuture<Void> holdRuns(IntPredicate which, AtomicInteger held) {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        behaviour = (run, batch, watch) -> {
            watch.started();
            if (which.test(run)) {
                held.incrementAndGet();
                gate.join();
            }
        };
        return gate;
    }

    @Override
    public Traits traits() {
        return Traits.ofOpenCl(info, cores);
    }

    @Override
    public Meters meters() {
        return meters;
    }

    @Override
    public void reset() {
        resets.incrementAndGet();
    }

    @Override
    public long nanosSinceCompiling() {
        return nanosSinceCompiling;
    }

    public DeviceInfo info() {
        return info;
    }

    @Override
    public Optional<String> whyInexact(Plan plan) {
        return Optional.ofNullable(inexact);
    }

    @Override
    public int largestBatch(Plan plan, Tuning tuning) {
        if (refusal != null) {
            throw refusal;
        }
        return Integer.MAX_VALUE;
    }

    @Override
    public Kernels describe(Plan plan, Tuning tuning) {
        if (refusal != null) {
            throw refusal;
        }
        return new Kernels("source", tuning, List.of("map"));
    }

    @Override
    public CompletableFuture<?> prepare(Plan plan, Tuning tuning) {
        builds.incrementAndGet();
        return build.get();
    }

    @Override
    public Runner newRunner() {
        openRunners.incrementAndGet();
        DirectRunner runner = Rig.JVM.newRunner();
        return new Runner() {
            @Override
            public Result run(Plan plan, Tuning tuning, Batch batch, Watch watch) {
                try {
                    behaviour.run(runs.getAndIncrement(), batch, watch);
                } catch (InterruptedException interrupted) {
                    throw new DeviceException("interrupted", interrupted);
                }
                if (!watch.answered()) {
                    refusedAnswers.incrementAndGet();
                }
                meters.kernelLaunches.incrementAndGet();
                return flagsEverything ? new Result.Flagged() : runner.run(plan, batch);
            }

            @Override
            public void close() {
                openRunners.decrementAndGet();
            }
        };
    }

    @Override
    public void trim() {
        trims.incrementAndGet();
    }

    @Override
    public void close() {
        closes.incrementAndGet();
    }
}
