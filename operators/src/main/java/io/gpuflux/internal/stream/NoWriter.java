package io.gpuflux.internal.stream;

import org.jspecify.annotations.Nullable;

/** Takes the place of an ended subscription's writer, so that all that it held can be collected. */
enum NoWriter implements Outlet.Writer<Object> {
    INSTANCE;

    @SuppressWarnings("unchecked") // It makes no value of any type.
    static <R> Outlet.Writer<R> instance() {
        return (Outlet.Writer<R>) INSTANCE;
    }

    @Override
    public void accept(PendingResult finished) {}

    @Override
    public @Nullable Object poll() {
        return null;
    }
}
