package io.gpuflux.internal.aggregate;

import java.util.function.LongConsumer;

/**
 * Adds up the outputs of one or more terminals into a value, such as a histogram. Immutable. A window has one
 * <em>series</em> of it, or one for each key.
 */
public interface Reducer<S> {
    /**
     * Returns a series with nothing in it.
     *
     * @param terminal the first of the terminals whose outputs it takes
     * @param grown is told of every change in the heap that the series takes, so that its owner need not add many up
     */
    Series<S> open(int terminal, LongConsumer grown);

    S merge(S earlier, S later);

    /** Estimates the heap that a value takes, in a time that does not depend on its samples. */
    long bytes(S value);

    /** A value that is being added up. It is for one thread at a time. */
    interface Series<S> {
        /** Adds some entries of a span. An output that is for all of the span at once is always added whole. */
        void add(Span span, int from, int to);

        boolean isEmpty();

        S snapshot();
    }
}
