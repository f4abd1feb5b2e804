package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's state, and its decisions: where each batch goes, when to build, and what follows a failure. Neither it
 * nor what it owns is thread-safe: threads reach it through the {@link Monitor}, which holds the lock for them.
 */
final class Coordinator {
    /** The first trim after a run marks its memory as idle, and the second frees it. */
    private static final int TRIMS_TO_EMPTY = 2;

    /** The devices' queues, and then the fallback's. */
    final List<DeviceQueue> queues;

    /** The batches that have nowhere to go until a build ends. */
    final FairQueue waiting = new FairQueue();

    final OpenChannels channels = new OpenChannels();

    private final Monitor monitor;
    private final Setup setup;
    private final DeviceQueue fallback;
    private final Builds builds;

    /** The queues that may be given batches. */
    private final List<DeviceQueue> usable;

    private final Map<Device, WorkerPool> pools = new LinkedHashMap<>();
    private final List<Runnable> deferred = new ArrayList<>();
    private boolean shuttingDown;
    private boolean disposing;

    /** What cut a step short, until all that it may have lost has been repeated. */
    private @Nullable VirtualMachineError interruption;

    private long interruptedAt;
    private int trimsOwed;
    private long lastTrim;

    Coordinator(Monitor monitor) {
        this.monitor = monitor;
        setup = monitor.setup;
        queues = setup.all().stream().map(DeviceQueue::new).toList();
        queues.forEach(queue -> pools.put(queue.device, new WorkerPool(monitor, this, queue)));
        fallback = pool(setup.fallback()).queue;
        usable = queues.stream().filter(queue -> setup.uses(queue.device)).toList();
        builds = new Builds(monitor, this);
        lastTrim = now();
    }

    long now() {
        return setup.timing().clock().getAsLong();
    }

    WorkerPool pool(Device device) {
        return Objects.requireNonNull(pools.get(device));
    }

    /** Leaves until the lock is released what may not be done under it: a callback, a call to a device, a wake-up. */
    void defer(Runnable action) {
        deferred.add(action);
    }

    List<Runnable> takeDeferred() {
        List<Runnable> actions = deferred.isEmpty() ? List.of() : List.copyOf(deferred);
        deferred.clear();
        return actions;
    }

    /** A stream that changes its plan is no new stream, so it may finish under a graceful disposal. */
    void open(ChannelState state, @Nullable ChannelState replaced) {
        boolean goesOn = replaced != null && !replaced.closed;
        if (shuttingDown && !goesOn) {
            throw Errors.disposed();
        }
        usable.forEach(queue -> queue.builds.entry(state.profile).allowRetry());
        channels.add(state, goesOn ? replaced : null);
    }

    void submit(ChannelState state, Batch batch, Consumer<Engine.Outcome> done) {
        state.unfinished.incrementAndGet();
        route(new Job(state, batch, done));
    }

    /** Forgets a channel whose stream has ended. */
    void close(ChannelState state) {
        channels.remove(state);
        dropBatches(state);
        stopIfDisposed();
    }

    /** Refuses new channels, and asks the open ones to finish. */
    void shutDown() {
        if (!shuttingDown) {
            shuttingDown = true;
            askToFinish();
        }
    }

    void dispose() {
        shuttingDown = true;
        disposing = true;
        for (ChannelState state : channels.list()) {
            if (!state.closed) {
                RuntimeException reason = Errors.disposed();
                defer(() -> state.listener.onDisposed(reason));
                channels.close(state);
                dropBatches(state);
            }
        }
        stopIfDisposed();
    }

    /** Empties the queues, which a step that was cut short may have left in any state. It allocates nothing. */
    void dropWork(VirtualMachineError cause, boolean idleChannelsToo) {
        interruption = cause;
        interruptedAt = now();
        channels.markLost(cause, idleChannelsToo);
        waiting.clear();
        for (int i = 0; i < queues.size(); i++) {
            queues.get(i).clear();
        }
    }

    /** Repeats whatever a full heap may have cut short. */
    void resume() {
        for (ChannelState state : channels.list()) {
            if (state.ended) {
                close(state);
            } else {
                defer(state.listener::resume);
            }
        }
        if (interruption != null) {
            pools.values().forEach(WorkerPool::revive);
            builds.giveUpStartedBy(interruptedAt, interruption);
            if (disposing) {
                dispose();
            } else if (shuttingDown) {
                askToFinish();
            }
            interruption = null;
        }
    }

    private void askToFinish() {
        channels.list().forEach(state -> defer(state.listener::onShutdown));
        stopIfDisposed();
    }

    /** Drops the batches that have not started. The outcomes of the others are dropped as they come. */
    private void dropBatches(ChannelState state) {
        waiting.remove(state);
        queues.forEach(queue -> queue.jobs.remove(state).forEach(queue::release));
    }

    boolean isShuttingDown() {
        return shuttingDown;
    }

    boolean isDisposed() {
        return shuttingDown && !channels.hasLive();
    }

    /** Whether the devices may be freed. */
    boolean hasStopped() {
        return isDisposed() && pools.values().stream().allMatch(WorkerPool::isEmpty);
    }

    private void stopIfDisposed() {
        if (isDisposed()) {
            builds.expire();
            pools.values().forEach(WorkerPool::wakeAll);
            defer(monitor.watchdog::wake);
        }
    }

    /** Makes one of the watchdog's rounds. */
    void patrol() {
        if (setup.mayFallBack()) {
            pools.values().forEach(pool -> pool.takeBackIfHeldUp().forEach(this::route));
        }
        pools.values().forEach(WorkerPool::abandonOverdue);
        builds.expire();
        if (hasTimedWorkers()) {
            trimsOwed = TRIMS_TO_EMPTY;
        }
        if (trimsOwed > 0 && !isDisposed() && now() - lastTrim >= setup.timing().idle() / 3) {
            lastTrim = now();
            trimsOwed--;
            queues.forEach(queue -> defer(queue.device::trim));
        }
    }

    boolean needsWatchdog() {
        return isDisposed() || !channels.isEmpty() || trimsOwed > 0 || hasTimedWorkers() || isBuilding();
    }

    /** Whether a batch could be waiting for a CPU runtime's compiler, when the fallback would run it at once. */
    boolean needsCloseWatch() {
        return setup.mayFallBack()
                && pools.values().stream()
                        .anyMatch(pool ->
                                pool.queue.traits.onHostCores() && pool.queue.traits.canHang() && !pool.isEmpty());
    }

    boolean isBuilding() {
        return queues.stream().anyMatch(queue -> !queue.builds.running().isEmpty());
    }

    private boolean hasTimedWorkers() {
        return pools.values().stream().anyMatch(pool -> pool.queue.traits.canHang() && !pool.isEmpty());
    }

    private void route(Job job) {
        ChannelState channel = job.channel;
        if (channel.closed || channel.lostTo != null) {
            return;
        }
        if (channel.refusal != null) {
            fail(job, channel.refusal);
        } else if (setup.mayFallBack() && !job.router.isWorthADevice(fallback, job.weight)) {
            enqueue(job, fallback);
        } else {
            choose(job);
        }
    }

    /** Prefers a healthy device, then a wait for one to build, and then a device that is set aside. */
    private void choose(Job job) {
        ChannelState channel = job.channel;
        long now = now();
        List<DeviceQueue> healthy = new ArrayList<>(usable.size());
        List<DeviceQueue> aside = new ArrayList<>(0);
        boolean building = false;
        boolean worthWaiting = false;
        for (DeviceQueue queue : usable) {
            boolean isAside = queue.breaker.isAside(now, queue.held() > 0);
            // After a failure the fallback is the last resort; otherwise it is one more device.
            boolean spared = queue.isFallback && job.failure != null && !healthy.isEmpty();
            if (spared
                    || channel.profile.unfit.containsKey(queue.device)
                    || queue.isLost()
                    || queue.heldUp
                    || !job.mayRunOn(queue)
                    || (isAside && setup.mayFallBack())) {
                continue;
            }
            BuildTable.Entry code = queue.builds.entry(channel.profile);
            if (code.built || !queue.traits.buildsAhead()) {
                (isAside ? aside : healthy).add(queue);
                continue;
            }
            if (code.needsBuild(now) && !queue.builds.isFull()) {
                builds.start(queue, channel.plan, channel.tuning, channel.profile);
            }
            // One that found the queue of builds full asks again when another has ended.
            boolean coming = code.buildsRunning > 0 || code.needsBuild(now);
            building |= coming;
            worthWaiting |= coming && !queue.breaker.isSuspect();
        }
        if (job.failedOn != null && healthy.contains(job.failedOn)) {
            enqueue(job, job.failedOn);
        } else if (!healthy.isEmpty()) {
            enqueue(job, job.router.choose(healthy, job.weight));
        } else if (worthWaiting || (building && aside.isEmpty())) {
            waiting.add(job);
        } else if (!aside.isEmpty()) {
            enqueue(job, job.router.choose(aside, job.weight));
        } else {
            fail(job, job.failure != null ? job.failure : whyNowhere(channel));
        }
    }

    private RuntimeException whyNowhere(ChannelState channel) {
        for (DeviceQueue queue : usable) {
            BuildTable.Entry code = queue.builds.entry(channel.profile);
            if (!code.built && code.failure != null) {
                return Errors.onDevice(queue.traits, code.failure);
            }
        }
        List<DeviceQueue> fit = fitFor(channel.profile);
        if (fit.isEmpty()) {
            return Errors.noneIsExact(channel.profile);
        }
        DeviceQueue lost = fit.get(0);
        return new DeviceException(lost + " has stopped answering: " + lost.stuck + " threads are stuck in its driver");
    }

    private List<DeviceQueue> fitFor(Profile profile) {
        return usable.stream()
                .filter(queue -> !profile.unfit.containsKey(queue.device))
                .toList();
    }

    private void enqueue(Job job, DeviceQueue queue) {
        DeviceQueue failedOn = job.failedOn;
        if (failedOn != null) {
            job.failedOn = null;
            failedOn.retries++;
            if (!failedOn.equals(queue)) {
                failedOn.fallbacks++;
                monitor.log.warn(
                        failedOn + " could not run a batch. " + queue + " takes it over",
                        Objects.requireNonNull(job.failure));
            }
        }
        job.expectedNanos = job.router.expectedNanos(queue, job.weight);
        job.resets = queue.resets;
        job.queuedAt = now();
        queue.accept(job);
        pool(queue.device).signal(job.channel.tuning);
    }

    /** Ends a batch that a device has run. If the device flagged it, the outcome counts as the fallback's. */
    void succeeded(Job job, DeviceQueue queue, Engine.Outcome outcome, boolean flagged) {
        queue.breaker.succeeded();
        BuildTable.Entry code = queue.builds.entry(job.channel.profile);
        code.failures = 0;
        code.warm = true;
        (flagged ? fallback : queue).batches++;
        Profile profile = job.channel.profile;
        profile.gpusLead = job.router.gpusLead(usable, job.weight, profile.gpusLead);
        if (queue.isFallback) {
            profile.builtOnFallback = true;
        }
        deliver(job, outcome);
    }

    void fail(Job job, RuntimeException error) {
        deliver(job, new Engine.Outcome(job.batch.head(0), null, error));
    }

    private void deliver(Job job, Engine.Outcome outcome) {
        if (!job.channel.closed) {
            defer(() -> {
                try {
                    job.done.accept(outcome);
                } catch (OutOfMemoryError | InternalError full) {
                    job.channel.lostTo = full;
                    throw full;
                } finally {
                    job.channel.unfinished.decrementAndGet();
                }
            });
        }
    }

    /**
     * Routes a batch again after a device has failed it.
     *
     * @param inDriver whether it had its kernels and memory. If not, the plan is to blame, and not the device
     */
    void retry(Job job, DeviceQueue queue, Throwable thrown, boolean inDriver, boolean timedOut) {
        RuntimeException reason = Errors.onDevice(queue.traits, thrown);
        // A batch that was still waiting when another had the device reset says nothing about itself or the device.
        boolean bystander = !inDriver && !timedOut && job.resets != queue.resets;
        if (thrown instanceof UnfitException) {
            job.failed(queue, Job.ATTEMPTS, reason);
            if (Errors.isBadTuning(thrown)) {
                job.channel.refusal = reason;
            }
        } else if (!bystander) {
            // A timeout is slow to find, so it leaves one more attempt at most.
            job.failed(queue, timedOut ? Job.ATTEMPTS - 1 : 1, reason);
            queue.failures++;
            BuildTable.Entry code = queue.builds.entry(job.channel.profile);
            boolean setAside = inDriver && queue.breaker.failed(timedOut, now());
            if (setAside) {
                queue.resets++;
                queue.builds.clear();
                defer(queue.device::reset);
                monitor.log.warn(queue + " is set aside, and will be tried again later", reason);
            } else if (!inDriver && code.built) {
                code.failed(thrown, timedOut, now());
            }
            if (setAside || timedOut) {
                queue.drain().forEach(this::route);
            }
        }
        route(job);
    }

    /** Asks every device again, even if its table lists the code, since the JVM does not say what it has dropped. */
    void warmUp(Plan plan, Tuning tuning, Profile profile, Consumer<CompletableFuture<?>> ends) {
        if (shuttingDown) {
            ends.accept(CompletableFuture.failedFuture(Errors.disposed()));
        } else if (fitFor(profile).isEmpty()) {
            ends.accept(CompletableFuture.failedFuture(Errors.noneIsExact(profile)));
        } else if (usable.stream().anyMatch(queue -> queue.builds.isFull())) {
            ends.accept(CompletableFuture.failedFuture(new RejectedExecutionException(
                    "warmUp is refused while " + BuildTable.MOST_BUILDS + " builds are under way")));
        } else {
            fitFor(profile).forEach(queue -> ends.accept(builds.start(queue, plan, tuning, profile)));
        }
    }

    /** Routes again the batches that were waiting for a build. */
    void routeWaiting() {
        waiting.removeAll().forEach(this::route);
    }
}
