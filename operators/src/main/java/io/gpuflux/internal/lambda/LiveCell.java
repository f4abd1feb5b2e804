package io.gpuflux.internal.lambda;

import io.gpuflux.Live;
import io.gpuflux.scheduler.internal.expr.Origin;
import java.util.Objects;

/** What a {@link Live} holds. It knows nothing of its readers: each looks for a change before an element. */
public final class LiveCell<T> implements Origin {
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

    /** Returns the latest value, unless this thread is {@link LiveView#showing showing} an earlier one. */
    public T get() {
        Version<T> shown = LiveView.shown(this);
        return (shown == null ? version : shown).value;
    }

    public void set(T value) {
        version = new Version<>(value);
    }

    Version<T> version() {
        return version;
    }
}
