package io.gpuflux.conformance.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.function.ItemFilter;
import io.gpuflux.function.ItemMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.measure.Stats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A measure, beside plain Java that says what it must give. */
record MeasureModel<T, R>(Measure<T, R> measure, BiConsumer<R, List<T>> check) {
    /** The items of one window, and those that were late before it closed. */
    record Pane<T>(long start, List<T> items, long late) {}

    static <T> MeasureModel<T, Long> count(ItemFilter<T> test) {
        return new MeasureModel<>(
                Measure.count(test),
                (count, items) -> assertThat(count)
                        .isEqualTo(items.stream().filter(test::test).count()));
    }

    static <T> MeasureModel<T, Stats> stats(ItemMap<T> value) {
        return new MeasureModel<>(
                Measure.stats(value),
                (stats, items) -> ExactStats.check(
                        "stats", stats, items.stream().mapToDouble(value::apply).toArray()));
    }

    /** Each sample must lie in a bucket that counts it, which needs no second implementation of any layout. */
    static <T> MeasureModel<T, Histogram> histogram(ItemMap<T> value, Bins bins) {
        return new MeasureModel<>(Measure.histogram(value, bins), (histogram, items) -> {
            double[] all = items.stream().mapToDouble(value::apply).toArray();
            double[] finite = Arrays.stream(all).filter(Double::isFinite).toArray();
            assertThat(histogram.nan())
                    .isEqualTo(Arrays.stream(all).filter(Double::isNaN).count());
            assertThat(histogram.total()).isEqualTo(all.length);
            assertThat((Object) histogram.min())
                    .isEqualTo(Arrays.stream(finite).min().orElse(Double.NaN));
            assertThat((Object) histogram.max())
                    .isEqualTo(Arrays.stream(finite).max().orElse(Double.NaN));
            assertThat(histogram.sum())
                    .isCloseTo(
                            Arrays.stream(finite).sum(),
                            within(1e-10 * Arrays.stream(finite).map(Math::abs).sum()));
            double[] sorted =
                    Arrays.stream(all).filter(x -> !Double.isNaN(x)).sorted().toArray();
            int next = (int) histogram.underflow();
            for (var bucket : histogram.buckets()) {
                if (bucket.count() > 0) {
                    assertThat(sorted[next]).isGreaterThanOrEqualTo(bucket.lower());
                    next += (int) bucket.count();
                    assertThat(sorted[next - 1]).isLessThanOrEqualTo(bucket.upper());
                }
            }
            assertThat(next + histogram.overflow()).isEqualTo(sorted.length);
        });
    }

    MeasureModel<T, R> where(ItemFilter<T> test) {
        return new MeasureModel<>(
                measure.where(test),
                (result, items) ->
                        check.accept(result, items.stream().filter(test::test).toList()));
    }

    @SuppressWarnings("unchecked")
    static <T> Measure<T, ?>[] measures(List<MeasureModel<T, ?>> models) {
        return models.stream().map(MeasureModel::measure).toArray(Measure[]::new);
    }

    static <T> void check(List<MeasureModel<T, ?>> models, Measurements actual, List<T> items) {
        assertThat(actual.total()).isEqualTo(items.size());
        models.forEach(model -> model.check(actual, items));
    }

    static <T, K> void check(
            List<MeasureModel<T, ?>> models,
            KeyedMeasurements<K> actual,
            List<T> items,
            Function<T, K> key,
            int maxKeys) {
        Map<K, List<T>> byKey = new LinkedHashMap<>();
        List<T> other = new ArrayList<>();
        for (T item : items) {
            boolean kept = byKey.size() < maxKeys || byKey.containsKey(key.apply(item));
            (kept ? byKey.computeIfAbsent(key.apply(item), absent -> new ArrayList<>()) : other).add(item);
        }
        assertThat(List.copyOf(actual.byKey().keySet())).isEqualTo(List.copyOf(byKey.keySet()));
        byKey.forEach((name, its) -> check(models, actual.byKey().get(name), its));
        check(models, actual.other(), other);
    }

    static <T> List<Pane<T>> byCount(List<T> items, int size) {
        return IntStream.range(0, (items.size() + size - 1) / size)
                .mapToObj(i -> new Pane<>(0, items.subList(i * size, Math.min(items.size(), i * size + size)), 0))
                .toList();
    }

    static <T> List<Pane<T>> byEventTime(List<T> items, ToLongFunction<T> time, long step, long lateness) {
        List<Pane<T>> closed = new ArrayList<>();
        TreeMap<Long, List<T>> open = new TreeMap<>();
        long watermark = Long.MIN_VALUE;
        long late = 0;
        for (int i = 0; i <= items.size(); i++) {
            if (i == items.size()) {
                watermark = Long.MAX_VALUE;
            } else {
                long start = Math.floorDiv(time.applyAsLong(items.get(i)), step) * step;
                if (start + step <= watermark) {
                    late++;
                    continue;
                }
                open.computeIfAbsent(start, absent -> new ArrayList<>()).add(items.get(i));
                watermark = Math.max(watermark, time.applyAsLong(items.get(i)) - lateness);
            }
            for (; !open.isEmpty() && open.firstKey() + step <= watermark; late = 0) {
                closed.add(new Pane<>(open.firstKey(), open.pollFirstEntry().getValue(), late));
            }
        }
        return closed;
    }

    private void check(Measurements actual, List<T> items) {
        check.accept(actual.get(measure), items);
    }
}
