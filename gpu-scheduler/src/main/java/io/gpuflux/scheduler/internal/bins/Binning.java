package io.gpuflux.scheduler.internal.bins;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Type;

/**
 * Sorts samples into buckets. Each sample gets a <em>code</em>: one of the special codes here, or {@link #FIRST_BUCKET}
 * and above for a bucket. The code is computed by an ordinary expression, so every back end bins in the same way, and
 * only has to count codes.
 */
public interface Binning {
    /** The code of a value that a filter dropped. It is counted like any other, and never reported. */
    int DROPPED = 0;

    int NAN = 1;
    int UNDERFLOW = 2;
    int OVERFLOW = 3;

    /** The zero bucket of an exponential layout. */
    int ZERO = 4;

    /** Infinities have codes of their own in every layout, so that the host knows how many samples the sum covers. */
    int POSITIVE_INFINITY = 5;

    int NEGATIVE_INFINITY = 6;

    int FIRST_BUCKET = 8;

    /**
     * Returns the function from a sample in column 0 to its code, an int or a long. It has no checks, and is safe for any bits.
     * What varies between layouts of one kind is captured, so that they share a kernel.
     */
    Expression code(Type sample);

    /** Returns one more than the greatest code. */
    int codeLimit();

    /**
     * Returns how many neighbouring bucket codes a batch can be expected to cover. Devices keep about that many
     * counters; a batch that covers more is still counted exactly, only more slowly.
     */
    int likelySpan();
}
