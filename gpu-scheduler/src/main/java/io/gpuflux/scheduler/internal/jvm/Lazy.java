package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.support.Daemon;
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

    /** Returns the value if it is there. Otherwise it sees to it, once, that another thread makes it. */
    @Nullable
    T getSoon() {
        T made = value;
        if (made == null && started.compareAndSet(false, true)) {
            new Daemon("jvm-compiler", this::make).start();
        }
        return made;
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
