package io.gpuflux.internal.histogram;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.EvenBinning;
import io.gpuflux.scheduler.internal.bins.EvenEdges;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Bins of equal width. Only binning needs a table of the edges, so a histogram that is just read never makes one. */
public final class EvenLayout implements FixedLayout {
    private final double lower;
    private final double upper;
    private final EvenEdges edges;
    private @Nullable Binning binning;

    public EvenLayout(double lower, double upper, int n) {
        if (!(Double.isFinite(lower) && Double.isFinite(upper) && lower < upper)) {
            throw new IllegalArgumentException(
                    "Even bins need finite limits with lower below upper, but got " + lower + " and " + upper);
        }
        if (n < 1 || n > MAX_BINS) {
            throw new IllegalArgumentException("The number of bins must be from 1 to " + MAX_BINS + ", but is " + n);
        }
        // Adding zero turns -0.0 into 0.0, so that the same bins are equal.
        this.lower = lower + 0.0;
        this.upper = upper + 0.0;
        this.edges = new EvenEdges(this.lower, this.upper, n);
    }

    @Override
    public int size() {
        return edges.bins();
    }

    @Override
    public double edge(int i) {
        return edges.edge(i);
    }

    @Override
    public boolean upperInclusive() {
        return false;
    }

    @Override
    public synchronized Binning binning() {
        if (binning == null) {
            binning = new EvenBinning(edges);
        }
        return binning;
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof EvenLayout other
                && lower == other.lower
                && upper == other.upper
                && size() == other.size();
    }

    @Override
    public int hashCode() {
        return Objects.hash(lower, upper, size());
    }

    @Override
    public String toString() {
        return "even(" + lower + ", " + upper + ", " + size() + ")";
    }
}
