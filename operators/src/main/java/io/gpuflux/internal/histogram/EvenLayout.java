package io.gpuflux.internal.histogram;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.EvenBinning;
import io.gpuflux.scheduler.internal.bins.EvenEdges;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bins of equal width. Only binning needs a table of the edges, so a histogram that is just read never makes one. */
public final class EvenLayout implements FixedLayout {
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
        this.edges = new EvenEdges(lower + 0.0, upper + 0.0, n);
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
        return object instanceof EvenLayout other && parameters().equals(other.parameters());
    }

    @Override
    public int hashCode() {
        return parameters().hashCode();
    }

    @Override
    public String toString() {
        return "even(" + edge(0) + ", " + edge(size()) + ", " + size() + ")";
    }

    private List<Number> parameters() {
        return List.of(edge(0), edge(size()), size());
    }
}
