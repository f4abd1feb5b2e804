package io.gpuflux.internal.lambda;

import io.gpuflux.Live;
import io.gpuflux.scheduler.internal.expr.Origin;
import java.util.Objects;

/** The one implementation of {@link Live}. It knows nothing of its readers: each looks for a change before an element. */
public final class LiveCell<T> implements Live<T>, Origin {
    /** What one call has set. Versions are compared by identity, so even the same array is read again. */
    static final class Version<T> {
        final T value;

        private Version(T value) {
            this.value = Objects.requireNonNull(value, "value");
        }
    }

    private volatile Version<T> version;

    public LiveCell(T value) {
        version = new Version<>(value);
    }

    @Override
    public T get() {
        return version.value;
    }

    @Override
    public void set(T value) {
        version = new Version<>(value);
    }

    Version<T> version() {
        return version;
    }

    @Override
    public String toString() {
        return "Live[" + get() + "]";
    }
}
