package io.gpuflux.scheduler.internal.jvm;

import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made once, by the first thread to ask, while any others wait. A failure is not remembered. */
final class Lazy<T> {
    private final Supplier<T> maker;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile @Nullable T value;

    Lazy(Supplier<T> maker) {
        this.maker = maker;
    }

    T get() {
        T made = value;
        return made != null ? made : make();
    }

    /**
     * Returns the value if it is there. Otherwise it asks an executor, once, to make it. The caller can do without the
     * value, so a failure to start or to finish that is only logged.
     */
    @Nullable
    T getSoon(Executor executor) {
        T made = value;
        if (made == null && started.compareAndSet(false, true)) {
            logFailure(() -> executor.execute(() -> logFailure(this::make)));
        }
        return made;
    }

    private static void logFailure(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            System.getLogger(Lazy.class.getName())
                    .log(Level.WARNING, "gpuflux could not generate faster loops, and keeps those it has", failure);
        }
    }

    private synchronized T make() {
        T made = value;
        if (made == null) {
            made = maker.get();
            value = made;
        }
        return made;
    }
}
