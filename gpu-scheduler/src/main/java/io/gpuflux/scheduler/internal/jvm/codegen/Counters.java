package io.gpuflux.scheduler.internal.jvm.codegen;

/**
 * What a loop counts one histogram's rows into. {@link CountWriter}'s code uses the fields by name. It is for one thread.
 *
 * <p>Only a range of codes has counters, since a layout may have millions. The loop lists the <em>strays</em> outside
 * it, and whoever runs the loop deals with those after each block.
 */
public final class Counters {
    /** The counts of the codes from {@link #first} on. */
    public int[] counts;

    public int first;

    /** It must have room for all of a block's rows, unless every code has a counter. */
    public final int[] strays;

    public int strayCount;

    // Of the finite samples, in their order.
    public double sum;
    public double min = Double.POSITIVE_INFINITY;
    public double max = Double.NEGATIVE_INFINITY;

    // No sample from the one to the other changes an extreme.
    double low = min;
    double high = max;

    public Counters(int counters, int mostStrays) {
        counts = new int[counters];
        strays = new int[mostStrays];
    }
}
