package io.gpuflux.export;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.internal.histogram.FixedLayout;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The histograms of one metric, by label. It names no type of either optional library, so both can use it.
 *
 * @param <L> a library's set of labels
 */
final class Series<L> {
    private final Bins bins;
    private final Supplier<Map<L, Histogram>> source;

    private Series(Bins bins, Supplier<Map<L, Histogram>> source) {
        if (Objects.requireNonNull(bins, "bins") instanceof FixedLayout fixed && !fixed.upperInclusive()) {
            throw new IllegalArgumentException("The half-open bins " + bins
                    + " cannot be exported as buckets that include their upper bound;"
                    + " use Bins.upperBounds or Bins.exponential");
        }
        this.bins = bins;
        this.source = source;
    }

    static <L> Series<L> single(Bins bins, Supplier<? extends @Nullable Histogram> supplier, L noLabels) {
        Objects.requireNonNull(supplier, "supplier");
        return new Series<>(bins, () -> {
            Histogram latest = supplier.get();
            return Map.of(noLabels, latest == null ? Histogram.empty(bins) : latest);
        });
    }

    static <K, L> Series<L> keyed(
            Bins bins,
            Supplier<? extends @Nullable KeyedHistograms<K>> supplier,
            Function<? super K, L> labels,
            L overflow) {
        Objects.requireNonNull(supplier, "supplier");
        Objects.requireNonNull(labels, "labels");
        return new Series<>(bins, () -> {
            Map<L, Histogram> series = new LinkedHashMap<>();
            KeyedHistograms<K> latest = supplier.get();
            if (latest != null) {
                latest.byKey().forEach((key, each) -> series.merge(labels.apply(key), each, Histogram::merge));
                if (latest.other().total() > 0) {
                    series.merge(overflow, latest.other(), Histogram::merge);
                }
            }
            return series;
        });
    }

    Bins bins() {
        return bins;
    }

    boolean isExponential() {
        return bins instanceof Bins.Exponential;
    }

    /** Calls the supplier once. Exponential bins need not equal the metric's, since merging can change their scale. */
    Map<L, Histogram> read() {
        Map<L, Histogram> series = source.get();
        for (Histogram histogram : series.values()) {
            if (isExponential() ? histogram.scale().isEmpty() : !bins.equals(histogram.bins())) {
                throw new IllegalStateException(
                        "The metric was made for " + bins + ", but was supplied " + histogram.bins());
            }
        }
        return series;
    }
}
