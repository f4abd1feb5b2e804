package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.internal.bins.ExponentialBinning;

/**
 * The stored form of a histogram, as docs/histograms.md describes it. A right checksum does not make bytes valid, so
 * reading also checks every length against the bytes that remain, and every number against what a histogram can have.
 */
public final class HistogramBytes {
    private static final int EVEN = 0;
    private static final int EDGES = 1;
    private static final int UPPER_BOUNDS = 2;
    private static final int EXPONENTIAL = 3;

    /** The least double is 2^-1074, the top of the octave with this number. */
    private static final int LEAST_OCTAVE = -1075;

    private HistogramBytes() {}

    static byte[] write(Snapshot histogram) {
        Envelope.Writer out = new Envelope.Writer();
        writeBins(out, histogram.bins());
        Totals totals = histogram.totals;
        out.unsigned(totals.nan()).unsigned(totals.negativeInfinite()).unsigned(totals.positiveInfinite());
        out.real(totals.sum()).real(totals.min()).real(totals.max());
        if (histogram instanceof ExponentialSnapshot exponential) {
            out.unsigned(totals.zero()).signed(exponential.scale().orElseThrow());
            writeCounts(out, exponential.negative());
            writeCounts(out, exponential.positive());
        } else {
            out.unsigned(totals.below()).unsigned(totals.above());
            writeCounts(out, ((FixedSnapshot) histogram).finiteCounts);
        }
        return out.finish();
    }

    public static Histogram read(byte[] bytes) {
        try {
            Envelope.Reader in = new Envelope.Reader(bytes);
            Snapshot histogram = readHistogram(in, readBins(in));
            in.finish();
            requireConsistentSummary(histogram);
            return histogram;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Cannot read a histogram from these bytes. " + e.getMessage(), e);
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("Cannot read a histogram from these bytes. Its total overflows", e);
        }
    }

    private static void writeBins(Envelope.Writer out, Bins bins) {
        if (bins instanceof EvenLayout even) {
            out.unsigned(EVEN).real(even.edge(0)).real(even.edge(even.size())).unsigned(even.size());
        } else if (bins instanceof ListedLayout listed) {
            out.unsigned(listed.upperInclusive() ? UPPER_BOUNDS : EDGES).unsigned(listed.listed().length);
            for (double edge : listed.listed()) {
                out.real(edge);
            }
        } else {
            ExponentialLayout layout = (ExponentialLayout) bins;
            out.unsigned(EXPONENTIAL).signed(layout.scale()).unsigned(layout.limit());
            out.real(layout.threshold());
        }
    }

    private static Bins readBins(Envelope.Reader in) {
        int kind = in.unsignedInt();
        return switch (kind) {
            case EVEN -> new EvenLayout(in.real(), in.real(), in.unsignedInt());
            case EDGES -> ListedLayout.edges(readList(in));
            case UPPER_BOUNDS -> ListedLayout.upperBounds(readList(in));
            case EXPONENTIAL -> new ExponentialLayout(in.signedInt(), in.unsignedInt(), in.real());
            default -> throw new IllegalArgumentException("There is no kind of bins with the number " + kind);
        };
    }

    private static double[] readList(Envelope.Reader in) {
        double[] list = new double[in.length(Double.BYTES)];
        for (int i = 0; i < list.length; i++) {
            list[i] = in.real();
        }
        return list;
    }

    private static Snapshot readHistogram(Envelope.Reader in, Bins bins) {
        long nan = in.unsigned();
        long negativeInfinite = in.unsigned();
        long positiveInfinite = in.unsigned();
        double sum = in.real();
        double min = in.real();
        double max = in.real();
        if (bins instanceof ExponentialLayout layout) {
            Totals totals = new Totals(nan, negativeInfinite, positiveInfinite, 0, 0, in.unsigned(), sum, min, max);
            return readExponential(in, layout, totals);
        }
        FixedLayout layout = (FixedLayout) bins;
        long below = in.unsigned();
        long above = in.unsigned();
        if (layout.upperInclusive() && (below != 0 || above != 0)) {
            throw new IllegalArgumentException("Upper bounds have no underflow or overflow");
        }
        Totals totals = new Totals(nan, negativeInfinite, positiveInfinite, below, above, 0, sum, min, max);
        return new FixedSnapshot(layout, readCounts(in, 0, layout.size() - 1), totals);
    }

    private static Snapshot readExponential(Envelope.Reader in, ExponentialLayout layout, Totals totals) {
        int scale = in.signedInt();
        int coarsest = layout.limit() == ExponentialLayout.UNLIMITED ? layout.scale() : ExponentialBinning.MIN_SCALE;
        if (scale < coarsest || scale > layout.scale()) {
            throw new IllegalArgumentException("The scale " + scale + " is impossible for " + layout);
        }
        int least = lastIndex(LEAST_OCTAVE, scale);
        int greatest = lastIndex(Double.MAX_EXPONENT, scale);
        Counts negative = readCounts(in, least, greatest);
        Counts positive = readCounts(in, least, greatest);
        if (layout.stepsToFit(scale, negative, positive) != 0) {
            throw new IllegalArgumentException("The buckets exceed the limit of " + layout);
        }
        return ExponentialSnapshot.fitted(layout, scale, negative, positive, totals);
    }

    /** Returns the index of the bucket that holds 2^(octave + 1). */
    private static int lastIndex(int octave, int scale) {
        return scale >= 0 ? ((octave + 1) << scale) - 1 : octave >> -scale;
    }

    private static void writeCounts(Envelope.Writer out, Counts counts) {
        out.unsigned(counts.size());
        for (int entry = 0; entry < counts.size(); entry++) {
            if (entry == 0) {
                out.signed(counts.index(0));
            } else {
                out.unsigned(counts.index(entry) - counts.index(entry - 1) - 1L);
            }
            out.unsigned(counts.count(entry));
        }
    }

    private static Counts readCounts(Envelope.Reader in, int least, int greatest) {
        int size = in.length(2);
        Counts.Builder counts = new Counts.Builder(size);
        long index = 0;
        for (int entry = 0; entry < size; entry++) {
            index = entry == 0 ? in.signedInt() : index + 1 + in.unsignedInt();
            if (index < least || index > greatest) {
                throw new IllegalArgumentException(
                        "The bucket index " + index + " is not from " + least + " to " + greatest);
            }
            counts.add((int) index, in.unsigned());
        }
        return counts.build();
    }

    private static void requireConsistentSummary(Snapshot histogram) {
        Totals totals = histogram.totals;
        boolean consistent = histogram.finite() == 0
                ? totals.sum() == 0
                        && totals.min() == Double.POSITIVE_INFINITY
                        && totals.max() == Double.NEGATIVE_INFINITY
                : Double.isFinite(totals.min()) && Double.isFinite(totals.max()) && totals.min() <= totals.max();
        if (!consistent) {
            throw new IllegalArgumentException(histogram.finite() + " finite samples cannot have the sum "
                    + totals.sum() + ", minimum " + totals.min() + " and maximum " + totals.max());
        }
    }
}
