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
    final Setup setup;
    final Watchdog watchdog;
    final RateLimitedLog log;

    @GuardedBy("this")
    private final Coordinator coordinator;

    Monitor(Setup setup) {
        this.setup = setup;
        watchdog = new Watchdog(this, setup);
        log = new RateLimitedLog(setup.timing().clock(), watchdog::wake);
        coordinator = new Coordinator(this);
    }

    /**
     * Makes a change under the lock. Then this thread runs what the change {@link Coordinator#defer deferred}, even if
     * it threw: the state already counts on those actions, and no other thread may come by.
     */
    void update(Consumer<Coordinator> change) {
        List<Runnable> actions = List.of();
        try {
            synchronized (this) {
                try {
                    change.accept(coordinator);
                } finally {
                    actions = coordinator.takeDeferred();
                }
            }
        } finally {
            actions.forEach(action -> log.runOrWarn(action, "A callback of the scheduler's threw"));
        }
    }

    /** Calls, under the lock, a function that defers nothing and returns none of the guarded objects. */
    synchronized <T extends @Nullable Object> T call(Function<Coordinator, T> function) {
        return function.apply(coordinator);
    }
}
