package io.gpuflux;

import io.gpuflux.internal.lambda.LiveCell;

/**
 * A value that may change while streams run: a threshold, a table of gains, a record of settings or a matrix. A kernel's
 * lambda captures it and calls {@link #get}. Any thread may use it.
 *
 * <p>A new value holds for the elements that reach a run of fused operators after {@link #set} returns. Those that are
 * there already, even if they are only prefetched, keep the old one. An element sees one value in all the lambdas of the
 * run. Nothing is lost, scans and windows go on, and new numbers compile nothing. A value that a lambda cannot be
 * translated with ends the streams that read it with an {@link UnsupportedLambdaException}.
 *
 * <p>A value is held by reference, so it and its arrays must not change once it is set. Set a changed copy.
 *
 * @param <T> the type of the value: a box, an array, a record, or anything else that a lambda may capture
 */
public final class Live<T> {
    private final LiveCell<T> cell;

    private Live(T value) {
        cell = new LiveCell<>(value);
    }

    /** Returns one with a first value, which is not null. */
    public static <T> Live<T> of(T value) {
        return new Live<>(value);
    }

    /** Returns the latest value, or in a kernel that of the element. */
    public T get() {
        return cell.get();
    }

    /** Replaces the value by another, which is not null. It never blocks. */
    public void set(T value) {
        cell.set(value);
    }

    LiveCell<T> cell() {
        return cell;
    }

    @Override
    public String toString() {
        return "Live[" + get() + "]";
    }
}
