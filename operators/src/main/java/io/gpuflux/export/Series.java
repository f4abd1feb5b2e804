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
 * Where one metric's histograms and their labels come from. It names no type of either optional library, so both can
 * use it.
 *
 * @param <L> a library's set of labels
 */
final class Series<L> {
    private final Bins bins;
    private final Supplier<Map<?, Entry<L>>> source;

    /** One key's histogram. Its labels are made on demand, so that their failure can be told from the supplier's. */
    record Entry<L>(Histogram histogram, Supplier<L> labels) {}

    /** The keys of histograms to which the user gave none. */
    private enum Unkeyed {
        ALL,
        OTHER
    }

    private Series(Bins bins, Supplier<Map<?, Entry<L>>> source) {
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
            return Map.of(Unkeyed.ALL, new Entry<>(latest == null ? Histogram.empty(bins) : latest, () -> noLabels));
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
            KeyedHistograms<K> latest = supplier.get();
            if (latest == null) {
                return Map.of();
            }
            Map<Object, Entry<L>> entries = new LinkedHashMap<>();
            latest.byKey().forEach((key, each) -> entries.put(key, new Entry<>(each, () -> labels.apply(key))));
            if (latest.other().total() > 0) {
                entries.put(Unkeyed.OTHER, new Entry<>(latest.other(), () -> overflow));
            }
            return entries;
        });
    }

    Bins bins() {
        return bins;
    }

    boolean isExponential() {
        return bins instanceof Bins.Exponential;
    }

    /** Calls the supplier once, and returns its histograms by key. */
    Map<?, Entry<L>> read() {
        return source.get();
    }

    /** Exponential bins need not equal the metric's, since merging can change their scale. */
    void requireFit(Histogram histogram) {
        if (isExponential() ? histogram.scale().isEmpty() : !bins.equals(histogram.bins())) {
            throw new IllegalStateException(
                    "The metric was made for " + bins + ", but was supplied " + histogram.bins());
        }
    }
}
