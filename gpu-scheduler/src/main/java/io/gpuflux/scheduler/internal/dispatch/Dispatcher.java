package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The one implementation of {@link GpuScheduler}: its channels, and its life from open to freed. */
public final class Dispatcher implements GpuScheduler, Engine {
    private static final int LANE_SECONDS = 5;

    /** Fetching a program's binary for the disk cache can make the driver compile once more. */
    private static final int DEVICE_SECONDS = 40;

    private final Monitor core;
    private final Profiles profiles;
    private final Sizing sizing;

    // Guarded by the scheduler's lock.
    private final Set<ChannelState> flows = new LinkedHashSet<>();
    private boolean shuttingDown;

    public Dispatcher(Setup setup) {
        core = new Monitor(setup);
        profiles = new Profiles(core.places.size());
        sizing = Sizing.of(core.traffic.mayUseJvm() ? core.places : core.devices, setup.memoryLimit());
    }

    @Override
    public Backend backend() {
        return core.setup.backend();
    }

    @Override
    public List<DeviceInfo> devices() {
        return core.devices.stream().map(place -> place.info()).toList();
    }

    @Override
    public List<String> skipped() {
        return core.setup.skipped();
    }

    @Override
    public SchedulerStats stats() {
        synchronized (core) {
            return Stats.of(core.places, core.traffic.waiting());
        }
    }

    /** Returns the share of one of the {@link #devices}, or with null that of the JVM. */
    public SchedulerStats stats(@Nullable DeviceInfo device) {
        DeviceQueue place =
                device == null ? core.jvm : core.devices.get(devices().indexOf(device));
        synchronized (core) {
            return Stats.of(List.of(place), 0);
        }
    }

    @Override
    public int preferredBatchSize() {
        return sizing.batchSize();
    }

    @Override
    public Channel open(Plan plan, Tuning tuning, Listener listener) {
        ChannelState flow = new ChannelState(plan, tuning, profiles.of(plan, tuning), listener, core.places.size());
        int largestBatch = largestBatch(flow);
        synchronized (core) {
            if (shuttingDown) {
                throw Errors.disposed();
            }
            flows.add(flow);
        }
        return new OpenChannel(flow, largestBatch);
    }

    @Override
    public Map<DeviceInfo, Device.Kernels> describe(Plan plan, Tuning tuning) {
        Map<DeviceInfo, Device.Kernels> kernels = new LinkedHashMap<>();
        for (DeviceQueue place : core.devices) {
            try {
                kernels.put(place.info(), (Device.Kernels) place.device().describe(plan, tuning));
            } catch (UnfitException unfit) {
                if (Errors.isBadTuning(unfit) || !core.traffic.mayUseJvm()) {
                    throw unfit.reported();
                }
            }
        }
        return Collections.unmodifiableMap(kernels);
    }

    @Override
    public CompletableFuture<?> warmUp(Plan plan, Tuning tuning) {
        if (isDisposed()) {
            return CompletableFuture.failedFuture(Errors.disposed());
        }
        Profile profile = profiles.of(plan, tuning);
        List<CompletableFuture<?>> parts = new ArrayList<>();
        for (DeviceQueue place : core.devices) {
            parts.add(
                    core.builds.start(place, plan, tuning).handle((ignored, thrown) -> warmed(profile, place, thrown)));
        }
        if (core.traffic.mayUseJvm()) {
            parts.add(CompletableFuture.runAsync(() -> warmJvm(plan), task -> new Daemon("warm-up", task).start()));
        }
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public Mono<Void> disposeGracefully() {
        return Mono.defer(() -> {
            core.locked(effects -> {
                if (!shuttingDown) {
                    shuttingDown = true;
                    flows.forEach(flow -> effects.add(flow.listener::onShutdown));
                    disposeIfDrained(effects);
                }
            });
            return Mono.fromFuture(core.watchdog.freed().copy());
        });
    }

    @Override
    public void dispose() {
        core.locked(effects -> {
            shuttingDown = true;
            for (ChannelState flow : flows) {
                core.traffic.close(flow);
                effects.add(() -> flow.listener.onDisposed(Errors.disposed()));
            }
            flows.clear();
            disposeIfDrained(effects);
        });
    }

    @Override
    public boolean isDisposed() {
        synchronized (core) {
            return shuttingDown;
        }
    }

    @Override
    public void close() {
        dispose();
        if (Schedulers.isInNonBlockingThread() || Thread.currentThread() instanceof Daemon) {
            return;
        }
        try {
            core.watchdog.lanesEnded().get(LANE_SECONDS, TimeUnit.SECONDS);
            core.watchdog.freed().get(DEVICE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException late) {
            core.journal.warnSparingly("The scheduler is closed, and frees its devices once they answer", late);
        }
    }

    @Override
    public String toString() {
        return "GpuScheduler[" + backend() + ", " + (core.devices.isEmpty() ? "on the JVM" : devices()) + "]";
    }

    /** Makes one round of the watchdog's on this thread, for those who move the clock themselves. */
    void patrol() {
        core.watchdog.patrol();
    }

    private void disposeIfDrained(Effects effects) {
        if (shuttingDown && flows.isEmpty() && !core.isDisposed()) {
            core.dispose(effects);
        }
    }

    /** Also finds a bad tuning, so that it is reported even if every batch would have stayed on the JVM. */
    private int largestBatch(ChannelState flow) {
        int largest = Integer.MAX_VALUE;
        for (DeviceQueue place : core.devices) {
            try {
                int fitting = place.device().largestBatch(flow.plan, flow.tuning);
                // Work that fits no device should not be cut small for the JVM's sake.
                if (fitting > 0 || !core.traffic.mayUseJvm()) {
                    largest = Math.min(largest, Math.max(1, fitting));
                }
            } catch (UnfitException unfit) {
                // Any other fault shows again in the build.
                if (Errors.isBadTuning(unfit)) {
                    flow.refusal = unfit.reported();
                }
            }
        }
        return largest;
    }

    private boolean warmed(Profile profile, DeviceQueue place, @Nullable Throwable thrown) {
        synchronized (core) {
            if (thrown == null) {
                profile.setBuilt(place, true);
                return true;
            }
            if (core.isDisposed()) {
                throw Errors.disposed();
            }
            place.failures += thrown instanceof UnfitException ? 0 : 1;
        }
        RuntimeException reason = Errors.onDevice(place.info(), thrown);
        if (Errors.isBadTuning(thrown) || !core.traffic.mayUseJvm()) {
            throw reason;
        }
        core.journal.warnSparingly(place + " could not build a stream's kernels", reason);
        return false;
    }

    private void warmJvm(Plan plan) {
        try {
            core.setup.fallback().prepare(plan, Tuning.defaults()).join();
        } catch (Throwable thrown) {
            throw Errors.onJvm(Errors.unwrap(thrown));
        }
    }

    private final class OpenChannel implements Channel {
        private final ChannelState flow;
        private final int largestBatch;

        OpenChannel(ChannelState flow, int largestBatch) {
            this.flow = flow;
            this.largestBatch = largestBatch;
        }

        @Override
        public int largestBatch() {
            return largestBatch;
        }

        @Override
        public int concurrency() {
            return sizing.concurrency();
        }

        @Override
        public void submit(Batch batch, Consumer<Outcome> done) {
            Job job = new Job(flow, batch, done);
            core.locked(effects -> core.traffic.route(job, effects));
        }

        @Override
        public void close() {
            core.locked(effects -> {
                if (flows.remove(flow)) {
                    core.traffic.close(flow);
                    disposeIfDrained(effects);
                }
            });
        }
    }
}
