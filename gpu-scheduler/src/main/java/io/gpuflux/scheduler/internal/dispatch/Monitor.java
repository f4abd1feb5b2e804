package io.gpuflux.scheduler.internal.dispatch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's lock, and the only way to the state that it guards. Nothing waits, calls a logger or a device, or
 * calls back while holding it, so Reactor's non-blocking threads may take it.
 */
final class Monitor {
    private static final String CALLBACK_THREW = "A callback of the scheduler's threw";

    final Setup setup;
    final Watchdog watchdog;
    final RateLimitedLog log;
    final HeapRecovery recovery;

    @GuardedBy("this")
    private final Coordinator coordinator;

    Monitor(Setup setup) {
        this.setup = setup;
        watchdog = new Watchdog(this, setup);
        log = new RateLimitedLog(setup.timing().clock(), watchdog::wake);
        recovery = new HeapRecovery(this);
        coordinator = new Coordinator(this);
    }

    /**
     * Makes a change under the lock. Then this thread runs what the change {@link Coordinator#defer deferred}, even if
     * it threw: the state already counts on those actions, and no other thread may come by. A change or an action that
     * finds the heap full starts a {@link HeapRecovery}.
     */
    void update(Consumer<Coordinator> change) {
        List<Runnable> actions = List.of();
        try {
            synchronized (this) {
                try {
                    try {
                        change.accept(coordinator);
                    } finally {
                        actions = coordinator.takeDeferred();
                    }
                } catch (VirtualMachineError full) {
                    dropWork(full, false);
                    throw full;
                }
            }
        } finally {
            // An iterator would be one more allocation that can fail.
            for (int i = 0; i < actions.size(); i++) {
                run(actions.get(i));
            }
        }
    }

    /** Calls, under the lock, a function that defers nothing and returns none of the guarded objects. */
    synchronized <T extends @Nullable Object> T call(Function<Coordinator, T> function) {
        return function.apply(coordinator);
    }

    /** Gives up the batches under way, because a step was cut short, and starts a recovery. It allocates nothing. */
    synchronized void dropWork(VirtualMachineError cause, boolean idleChannelsToo) {
        coordinator.dropWork(cause, idleChannelsToo);
        recovery.request();
    }

    synchronized @Nullable ChannelState lostChannels() {
        return coordinator.channels.linkLost();
    }

    private void run(Runnable action) {
        try {
            log.runOrWarn(action, CALLBACK_THREW);
        } catch (VirtualMachineError full) {
            dropWork(full, false);
        }
    }
}
