package io.gpuflux.internal.histogram;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.SearchBinning;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bins given as a list of edges or of upper bounds. */
public final class ListedLayout implements FixedLayout {
    private final double[] listed;
    private final boolean upperInclusive;
    private final Binning binning;

    private ListedLayout(double[] listed, boolean upperInclusive) {
        this.listed = listed;
        this.upperInclusive = upperInclusive;
        this.binning = upperInclusive ? SearchBinning.upperBounds(listed) : SearchBinning.halfOpen(listed);
    }

    public static ListedLayout edges(double[] edges) {
        if (edges.length < 2 || edges.length > MAX_BINS + 1) {
            throw new IllegalArgumentException(
                    "The number of edges must be from 2 to " + (MAX_BINS + 1) + ", but is " + edges.length);
        }
        return new ListedLayout(ascendingCopy(edges, "Edge"), false);
    }

    public static ListedLayout upperBounds(double[] bounds) {
        if (bounds.length >= MAX_BINS) {
            throw new IllegalArgumentException(
                    "The number of bounds must be below " + MAX_BINS + ", but is " + bounds.length);
        }
        double[] copy = ascendingCopy(bounds, "Bound");
        for (int i = 0; i < copy.length; i++) {
            if (Double.isInfinite(copy[i])) {
                throw new IllegalArgumentException(
                        "Bound " + i + " is " + copy[i] + "; leave it out, as the outer buckets have no limit");
            }
        }
        return new ListedLayout(copy, true);
    }

    private static double[] ascendingCopy(double[] given, String noun) {
        double[] copy = new double[given.length];
        for (int i = 0; i < copy.length; i++) {
            // Adding zero turns -0.0 into 0.0, so that the same bins are equal.
            copy[i] = given[i] + 0.0;
            if (Double.isNaN(copy[i])) {
                throw new IllegalArgumentException(noun + " " + i + " is NaN");
            }
            if (i > 0 && copy[i] <= copy[i - 1]) {
                throw new IllegalArgumentException(
                        noun + " " + i + " is " + given[i] + ", which is not above the one before, " + given[i - 1]);
            }
        }
        return copy;
    }

    /** Returns the numbers that these bins were made from. The array must not be changed. */
    double[] listed() {
        return listed;
    }

    @Override
    public int size() {
        return upperInclusive ? listed.length + 1 : listed.length - 1;
    }

    @Override
    public double edge(int i) {
        if (!upperInclusive) {
            return listed[i];
        }
        return i == 0 ? Double.NEGATIVE_INFINITY : i == size() ? Double.POSITIVE_INFINITY : listed[i - 1];
    }

    @Override
    public boolean upperInclusive() {
        return upperInclusive;
    }

    @Override
    public Binning binning() {
        return binning;
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof ListedLayout other
                && upperInclusive == other.upperInclusive
                && Arrays.equals(listed, other.listed);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(listed) + Boolean.hashCode(upperInclusive);
    }

    @Override
    public String toString() {
        return (upperInclusive ? "upperBounds(" : "edges(")
                + Excerpt.of(listed.length, i -> Double.toString(listed[i]))
                + ")";
    }
}
