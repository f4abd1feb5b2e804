package io.gpuflux.samples;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Draws a histogram as text. */
final class Chart {
    private static final int BAR_WIDTH = 40;
    private static final String EIGHTHS = "▏▎▍▌▋▊▉";
    private static final Histogram ONE_SCREEN =
            Histogram.empty(Bins.exponential().maxBuckets(32));

    private record Bar(String label, long count) {}

    private Chart() {}

    static void print(Histogram histogram, PrintWriter out) {
        List<Bar> bars = bars(histogram);
        int labelWidth =
                bars.stream().mapToInt(bar -> bar.label().length()).max().orElse(1);
        long highest = bars.stream().mapToLong(Bar::count).max().orElse(0);
        String format = "  %-" + labelWidth + "s  %" + Long.toString(highest).length() + "d  %s";
        for (Bar bar : bars) {
            out.println(String.format(Locale.ROOT, format, bar.label(), bar.count(), bar(bar.count(), highest))
                    .stripTrailing());
        }
        out.println("  " + summary(histogram));
    }

    static String summary(Histogram histogram) {
        String count = "count " + histogram.total() + (histogram.nan() > 0 ? "  NaN " + histogram.nan() : "");
        if (Double.isNaN(histogram.min())) {
            return count;
        }
        return String.join(
                "  ",
                count,
                "min " + rounded(histogram.min()),
                "mean " + rounded(histogram.mean()),
                "p50 " + rounded(histogram.quantile(0.5)),
                "p90 " + rounded(histogram.quantile(0.9)),
                "p99 " + rounded(histogram.quantile(0.99)),
                "p99.9 " + rounded(histogram.quantile(0.999)),
                "max " + rounded(histogram.max()));
    }

    /** Writes a number in full, with an exponent only if it is very large or small. */
    static String exact(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        BigDecimal digits = BigDecimal.valueOf(value).stripTrailingZeros();
        return Math.abs(value) < 1e15 && Math.abs(value) >= 1e-6 ? digits.toPlainString() : digits.toString();
    }

    private static String rounded(double value) {
        return exact(
                Double.isFinite(value)
                        ? BigDecimal.valueOf(value).round(new MathContext(6)).doubleValue()
                        : value);
    }

    private static List<Bar> bars(Histogram histogram) {
        boolean exponential = histogram.scale().isPresent();
        List<Bar> bars = new ArrayList<>();
        if (!exponential || histogram.underflow() > 0) {
            bars.add(new Bar("underflow", histogram.underflow()));
        }
        // Merging coarsens the buckets that are drawn; the percentiles keep the fine ones.
        for (Bucket bucket : (exponential ? ONE_SCREEN.merge(histogram) : histogram).buckets()) {
            bars.add(new Bar(exponential ? exponentialLabel(bucket) : evenLabel(bucket), bucket.count()));
        }
        if (!exponential || histogram.overflow() > 0) {
            bars.add(new Bar("overflow", histogram.overflow()));
        }
        if (histogram.nan() > 0) {
            bars.add(new Bar("NaN", histogram.nan()));
        }
        return bars;
    }

    private static String evenLabel(Bucket bucket) {
        return "[" + exact(bucket.lower()) + ", " + exact(bucket.upper()) + ")";
    }

    private static String exponentialLabel(Bucket bucket) {
        if (bucket.index() == Integer.MIN_VALUE) {
            return "0";
        }
        String bounds = rounded(bucket.lower()) + ", " + rounded(bucket.upper());
        return bucket.lower() < 0 ? "[" + bounds + ")" : "(" + bounds + "]";
    }

    private static String bar(long count, long highest) {
        int eighths = count == 0 ? 0 : (int) Math.ceil(8.0 * BAR_WIDTH * count / highest);
        return "█".repeat(eighths / 8) + (eighths % 8 == 0 ? "" : EIGHTHS.charAt(eighths % 8 - 1));
    }
}
