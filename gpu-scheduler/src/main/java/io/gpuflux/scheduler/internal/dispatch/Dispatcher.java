package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The one implementation of {@link GpuScheduler}. Any thread may call it: all that changes is behind its monitor. */
public final class Dispatcher implements GpuScheduler, Engine {
    private static final int WORKER_SECONDS = 5;

    /** Fetching a program's binary for the disk cache can make the driver compile once more. */
    private static final int DEVICE_SECONDS = 40;

    final Monitor monitor;

    private final Setup setup;
    private final Sizing sizing;
    private final CompletableFuture<@Nullable Void> disposed = new CompletableFuture<>();
    private final InlineRunners inlineRunners;
    private final Profile.Cache profiles;

    public Dispatcher(Setup setup) {
        this.setup = setup;
        monitor = new Monitor(setup);
        sizing = new Sizing(setup);
        profiles = new Profile.Cache(setup.devices());
        inlineRunners = new InlineRunners(setup.fallback());
    }

    @Override
    public Backend backend() {
        return setup.backend();
    }

    @Override
    public List<DeviceInfo> devices() {
        return setup.devices().stream().map(Dispatcher::info).toList();
    }

    @Override
    public List<String> skipped() {
        return setup.skipped();
    }

    @Override
    public SchedulerStats stats() {
        return monitor.call(coordinator -> StatsSnapshot.of(coordinator.queues, coordinator.waiting.size()));
    }

    /** Returns the share of one of the {@link #devices}, or with null that of the JVM. */
    public SchedulerStats stats(@Nullable DeviceInfo info) {
        Device device =
                info == null ? setup.fallback() : setup.devices().get(devices().indexOf(info));
        return monitor.call(coordinator -> StatsSnapshot.of(List.of(coordinator.pool(device).queue), 0));
    }

    /** Runs an action when the scheduler first refuses new streams, on the thread that disposes it; or now, if it does. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void whenDisposed(Runnable action) {
        disposed.thenRun(action);
    }

    @Override
    public MathLibrary math() {
        return setup.math();
    }

    @Override
    public Binding bind(Plan plan, Tuning tuning) {
        return new BoundPlan(plan, tuning);
    }

    @Override
    public Map<DeviceInfo, Device.Kernels> describe(Plan plan, Tuning tuning) {
        Map<DeviceInfo, Device.Kernels> described = new LinkedHashMap<>();
        for (Device device : setup.devices()) {
            try {
                if (device.whyInexact(plan).isEmpty()
                        && device.describe(plan, tuning) instanceof Device.Kernels kernels) {
                    described.put(info(device), kernels);
                }
            } catch (UnfitException unfit) {
                if (Errors.isBadTuning(unfit) || !setup.mayFallBack()) {
                    throw unfit.reported();
                }
            }
        }
        return Collections.unmodifiableMap(described);
    }

    @Override
    public Map<DeviceInfo, String> whyInexact(Plan plan) {
        Map<DeviceInfo, String> reasons = new LinkedHashMap<>();
        setup.devices().forEach(device -> device.whyInexact(plan).ifPresent(why -> reasons.put(info(device), why)));
        return Collections.unmodifiableMap(reasons);
    }

    @Override
    public Optional<String> whyDormant(DeviceInfo device) {
        return Optional.ofNullable(setup.dormant().get(device));
    }

    @Override
    public Optional<String> describeLoops(Plan plan, Tuning tuning) {
        return setup.mayFallBack() && setup.fallback().describe(plan, tuning) instanceof Device.Loops loops
                ? Optional.of(loops.summary())
                : Optional.empty();
    }

    @Override
    public CompletableFuture<?> warmUp(Plan plan, Tuning tuning) {
        Profile profile = profiles.of(plan, tuning);
        List<CompletableFuture<?>> builds = new ArrayList<>();
        monitor.update(coordinator -> coordinator.warmUp(plan, tuning, profile, builds::add));
        return CompletableFuture.allOf(builds.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public Mono<Void> disposeGracefully() {
        return Mono.defer(() -> {
            monitor.update(Coordinator::shutDown);
            disposed.complete(null);
            return Mono.fromFuture(monitor.watchdog.freed.copy());
        });
    }

    @Override
    public void dispose() {
        monitor.update(Coordinator::dispose);
        disposed.complete(null);
    }

    @Override
    public boolean isDisposed() {
        return monitor.call(Coordinator::isShuttingDown);
    }

    @Override
    public void close() {
        dispose();
        if (Schedulers.isInNonBlockingThread() || Thread.currentThread() instanceof Daemon) {
            return;
        }
        try {
            monitor.watchdog.workersEnded.get(WORKER_SECONDS, TimeUnit.SECONDS);
            monitor.watchdog.freed.get(DEVICE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException late) {
            monitor.log.warn("The scheduler is closed, and frees its devices once they answer", late);
        }
    }

    @Override
    public String toString() {
        return "GpuScheduler[" + backend() + ", " + (setup.devices().isEmpty() ? "on the JVM" : devices()) + "]";
    }

    private static DeviceInfo info(Device device) {
        return Objects.requireNonNull(device.traits().info());
    }

    private final class BoundPlan implements Binding {
        private final Plan plan;
        private final Tuning tuning;
        private final Profile profile;
        private final double grainNanos;
        private final Sizes forHost;
        private final Sizes forGpus;
        private final boolean refused;

        BoundPlan(Plan plan, Tuning tuning) {
            this.plan = plan;
            this.tuning = tuning;
            profile = profiles.of(plan, tuning);
            grainNanos = InlineRunners.grainNanos(plan);
            OptionalInt mostGrains = OptionalInt.empty();
            boolean refused = false;
            try {
                mostGrains = sizing.largestBatch(plan, tuning, profile);
            } catch (UnfitException unfit) {
                refused = true;
            }
            forHost = refused ? Sizing.REFUSED : sizing.sizes(profile, tuning, mostGrains, false);
            forGpus = refused ? Sizing.REFUSED : sizing.sizes(profile, tuning, mostGrains, true);
            this.refused = refused;
        }

        @Override
        public Sizes sizes() {
            return profile.gpusLead ? forGpus : forHost;
        }

        @Override
        public Channel open(Listener listener) {
            return open(listener, null);
        }

        @Override
        public Channel openInPlaceOf(Channel old) {
            ChannelState replaced = ((PlanChannel) old).state;
            return open(replaced.listener, replaced);
        }

        private Channel open(Listener listener, @Nullable ChannelState replaced) {
            ChannelState state = new ChannelState(plan, tuning, profile, listener);
            try {
                // Each subscriber gets an exception of its own, since Reactor adds to what it is given.
                if (refused) {
                    sizing.largestBatch(plan, tuning, profile);
                }
            } catch (UnfitException unfit) {
                state.refusal = unfit.reported();
            }
            Channel channel = new PlanChannel(state);
            monitor.update(coordinator -> coordinator.open(state, replaced));
            // There may be no room to start its thread by the time it is needed.
            monitor.watchdog.keepRunning();
            return channel;
        }

        private final class PlanChannel implements Channel {
            private final ChannelState state;

            PlanChannel(ChannelState state) {
                this.state = state;
            }

            @Override
            public @Nullable Result runInline(Batch batch) {
                boolean allowed = setup.mayFallBack() && !refused && profile.builtOnFallback;
                return allowed && InlineRunners.isSmall(plan, grainNanos, batch)
                        ? inlineRunners.run(plan, batch)
                        : null;
            }

            @Override
            public void submit(Batch batch, Consumer<Outcome> done) {
                monitor.update(coordinator -> coordinator.submit(state, batch, done));
            }

            @Override
            public void awaitHeap() {
                monitor.recovery.request();
            }

            @Override
            public void close() {
                state.ended = true;
                try {
                    monitor.update(coordinator -> coordinator.close(state));
                } catch (VirtualMachineError full) {
                    monitor.recovery.request();
                }
            }
        }
    }
}
