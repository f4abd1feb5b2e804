package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Several reducers side by side, one for each of some terminals in a row. It is empty when the first of them is.
 *
 * @param join makes a value of the parts' values, in their order, and may keep the list
 */
public record CompositeReducer<S>(List<Part<S, ?>> parts, Function<List<Object>, S> join) implements Reducer<S> {
    /** A reducer, and the way to its part of a whole value. */
    record Part<S, P>(Reducer<P> reducer, Function<S, P> of) {
        Object merge(S earlier, S later) {
            return reducer.merge(of.apply(earlier), of.apply(later));
        }

        long bytes(S value) {
            return reducer.bytes(of.apply(value));
        }
    }

    /** Returns the reducer of a histogram for each column. */
    public static Reducer<List<Histogram>> ofHistograms(List<Bins> bins) {
        return new CompositeReducer<>(
                IntStream.range(0, bins.size())
                        .<Part<List<Histogram>, ?>>mapToObj(column -> new Part<List<Histogram>, Histogram>(
                                new HistogramReducer(bins.get(column)), all -> all.get(column)))
                        .toList(),
                values -> values.stream().map(Histogram.class::cast).toList());
    }

    /** Returns the reducer of the total, which the first terminal counts, and then of each measure. */
    public static Reducer<Measurements> ofMeasures(List<Measure<?, ?>> measures) {
        Part<Measurements, ?> total = new Part<>(new CountReducer(), Measurements::total);
        return new CompositeReducer<>(
                Stream.<Part<Measurements, ?>>concat(
                                Stream.of(total), measures.stream().map(CompositeReducer::part))
                        .toList(),
                values -> MeasureAccess.get()
                        .measurements((Long) values.get(0), measures, values.subList(1, values.size())));
    }

    private static <R> Part<Measurements, R> part(Measure<?, R> measure) {
        return new Part<>(MeasureAccess.get().definition(measure).reducer(), all -> all.get(measure));
    }

    @Override
    public Series<S> open(int terminal, LongConsumer grown) {
        Series<?>[] all = new Series<?>[parts.size()];
        for (int part = 0; part < all.length; part++) {
            all[part] = parts.get(part).reducer().open(terminal + part, grown);
        }
        return new Series<>() {
            @Override
            public void add(Span span, int from, int to) {
                for (Series<?> series : all) {
                    series.add(span, from, to);
                }
            }

            @Override
            public boolean isEmpty() {
                return all[0].isEmpty();
            }

            @Override
            public S snapshot() {
                List<Object> values = new ArrayList<>(all.length);
                for (Series<?> series : all) {
                    values.add(series.snapshot());
                }
                return join.apply(values);
            }
        };
    }

    @Override
    public S merge(S earlier, S later) {
        return join.apply(parts.stream().map(part -> part.merge(earlier, later)).toList());
    }

    @Override
    public long bytes(S value) {
        return parts.stream().mapToLong(part -> part.bytes(value)).sum();
    }
}
