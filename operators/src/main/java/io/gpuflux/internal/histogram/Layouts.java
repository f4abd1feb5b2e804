package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bins;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.ExponentialBinning;
import java.util.Objects;

/** Leads from the public {@link Bins} to what back ends run. */
public final class Layouts {
    private Layouts() {}

    /** Returns the binning whose codes {@link Accumulator#of} these bins takes. */
    public static Binning binning(Bins bins) {
        return Objects.requireNonNull(bins, "bins") instanceof ExponentialLayout exponential
                ? ExponentialBinning.of(exponential.scale(), exponential.threshold())
                : ((FixedLayout) bins).binning();
    }
}
