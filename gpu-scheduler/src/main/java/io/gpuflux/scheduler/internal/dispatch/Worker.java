package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.support.Daemon;
import io.gpuflux.scheduler.internal.support.FullHeap;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * A thread that takes batches from one device's queue and runs them, with blocking calls. All that other threads know
 * of it is in its {@link WorkerPool}. If the watchdog abandons it, whatever it brings back is ignored, and it ends.
 */
final class Worker implements Device.Watch {
    record Task(Plan plan, Tuning tuning, Batch batch) {}

    final Thread thread;

    private final Monitor monitor;
    private final Device device;

    /** Made ahead, since the heap may be full when it is needed. */
    private final Runnable leaving = this::leave;

    // Only this worker's thread touches these.
    private final Loading loading;
    private Device.@Nullable Runner runner;

    Worker(Monitor monitor, Device device) {
        this.monitor = monitor;
        this.device = device;
        loading = new Loading(monitor.setup.fallback());
        thread = Daemon.of(device.traits().name(), this::work);
    }

    /** May be called again. */
    void start() {
        try {
            if (device.traits().canHang()) {
                monitor.watchdog.wake();
            }
            synchronized (this) {
                if (thread.getState() == Thread.State.NEW) {
                    thread.start();
                }
            }
        } catch (OutOfMemoryError noThread) {
            update(pool -> pool.neverStarted(this, noThread));
        }
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    @Override
    public void started() {
        update(pool -> pool.enter(this, WorkerPool.Phase.IN_DRIVER));
    }

    @Override
    public boolean answered() {
        return call(pool -> pool.answered(this));
    }

    private void work() {
        try {
            while (takeTurn()) {
                // A callback may have left the flag set, and it must not fail the next batch.
                Thread.interrupted();
            }
        } finally {
            FullHeap.retry(leaving);
        }
    }

    /** Returns false if the worker is to end. */
    private boolean takeTurn() {
        try {
            return runNext() || awaitWork();
        } catch (VirtualMachineError full) {
            monitor.dropWork(full, false);
            FullHeap.pause();
            return true;
        }
    }

    private void leave() {
        update(pool -> pool.retire(this));
        Thread.interrupted();
        if (runner != null) {
            monitor.log.runOrWarn(runner::close, device.traits().label() + " could not close a worker");
        }
        update(pool -> pool.ended(this));
    }

    /** Returns false if the worker is to end. */
    private boolean awaitWork() {
        boolean stays = call(pool -> pool.keeps(this));
        if (stays) {
            LockSupport.parkNanos(this, monitor.setup.timing().idle());
        }
        return stays;
    }

    /** Returns false if there was nothing to run. It has a frame of its own, so that an idle worker holds no batch. */
    private boolean runNext() {
        Task task = this.<@Nullable Task>call(pool -> pool.take(this));
        if (task == null) {
            return false;
        }
        try {
            if (runner == null) {
                runner = device.newRunner();
            }
            Result result = runner.runUnread(task.plan, task.batch);
            if (result == null) {
                loadAndRun(task, runner);
            } else {
                succeed(new Engine.Outcome(task.batch, result, null), false);
            }
        } catch (Throwable thrown) {
            update(pool -> pool.failed(this, thrown));
        }
        return true;
    }

    private void loadAndRun(Task task, Device.Runner on) {
        Loader.Loaded loaded = load(task);
        if (loaded == null) {
            return;
        }
        Result result = on.run(task.plan, task.tuning, loaded.batch(), this);
        if (!(result instanceof Result.Flagged)) {
            succeed(new Engine.Outcome(task.batch, result, null), false);
        } else if (answered()) {
            succeed(search(task, loaded), true);
        }
    }

    private void succeed(Engine.Outcome outcome, boolean searched) {
        update(pool -> pool.succeeded(this, outcome, searched));
    }

    /** Returns null if the batch has ended with an error. That is no fault of the device, and no other would do better. */
    private Loader.@Nullable Loaded load(Task task) {
        try {
            return loading.load(task.plan, task.batch);
        } catch (Throwable thrown) {
            succeed(thrown instanceof Loader.BadItem bad ? upTo(bad, task) : unrun(task, Errors.inJava(thrown)), true);
            return null;
        }
    }

    /** Runs the items before one that cannot be read, on the JVM. */
    private Engine.Outcome upTo(Loader.BadItem bad, Task task) {
        Throwable cause = Objects.requireNonNull(bad.getCause());
        if (bad.row == 0) {
            return unrun(task, cause);
        }
        Task head = new Task(task.plan, task.tuning, task.batch.head(bad.row));
        try {
            Engine.Outcome before = search(head, loading.load(head.plan, head.batch));
            return before.error() != null ? before : new Engine.Outcome(head.batch, before.result(), cause);
        } catch (Throwable thrown) {
            return unrun(task, Errors.inJava(thrown));
        }
    }

    private static Engine.Outcome unrun(Task task, Throwable error) {
        return new Engine.Outcome(task.batch.head(0), null, error);
    }

    /** A loaded batch's columns are this worker's, so the outcome names the batch as it was submitted. */
    private Engine.Outcome search(Task task, Loader.Loaded loaded) {
        Engine.Outcome found = FailureSearch.run(monitor.setup.fallback(), task.plan, loaded.batch());
        if (task.batch.loader() == null) {
            return found;
        } else if (found.error() == null) {
            return new Engine.Outcome(task.batch, found.result(), null);
        }
        int failing = found.batch().size();
        Throwable cause = loaded.cause(failing, found.error());
        return new Engine.Outcome(
                task.batch.head(failing), found.result(), Exceptions.isFatal(cause) ? Errors.inJava(cause) : cause);
    }

    private void update(Consumer<WorkerPool> change) {
        monitor.update(coordinator -> change.accept(coordinator.pool(device)));
    }

    private <T extends @Nullable Object> T call(Function<WorkerPool, T> function) {
        return monitor.<T>call(coordinator -> function.apply(coordinator.pool(device)));
    }
}
