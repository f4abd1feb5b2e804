package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.histogram.Accumulator;
import io.gpuflux.internal.histogram.Snapshot;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A histogram for each column, shown as a {@code V}. */
public record ColumnAggregation<V>(
        List<Bins> bins, Function<List<Histogram>, V> wrap, Function<V, List<Histogram>> unwrap)
        implements Aggregation<V> {
    public static Aggregation<Histogram> single(Bins bins) {
        return new ColumnAggregation<>(List.of(bins), histograms -> histograms.get(0), List::of);
    }

    public static Aggregation<List<Histogram>> several(List<Bins> bins) {
        return new ColumnAggregation<>(bins, Function.identity(), Function.identity());
    }

    @Override
    public Pane<V> open() {
        Accumulator[] columns = new Accumulator[bins.size()];
        Arrays.setAll(columns, column -> Accumulator.of(bins.get(column)));
        return new Pane<>() {
            @Override
            public void add(Span span, int from, int to) {
                for (int column = 0; column < columns.length; column++) {
                    if (span.result().output(column) instanceof Output.Counted counted) {
                        columns[column].add(counted.tally());
                    } else if (span.result().output(column) instanceof Output.Bucketed rows) {
                        int first = span.inResult();
                        columns[column].add(rows.codes(), rows.values(), first + from, first + to);
                    }
                }
            }

            @Override
            public boolean isEmpty() {
                return columns[0].isEmpty();
            }

            @Override
            public Footprint footprint() {
                long bytes = 0;
                for (Accumulator column : columns) {
                    bytes += column.bytes();
                }
                return new Footprint(isEmpty() ? 0 : 1, bytes);
            }

            @Override
            public Resumable<V> close() {
                Histogram[] histograms = new Histogram[columns.length];
                Arrays.setAll(histograms, column -> columns[column].snapshot());
                return Resumable.of(wrap.apply(List.of(histograms)));
            }
        };
    }

    @Override
    public Breakdown<V, ?, ?> breakdown() {
        return Breakdown.withoutKeys(
                this::merge,
                value -> unwrap.apply(value).stream()
                        .mapToLong(Snapshot::bytesOf)
                        .sum());
    }

    private V merge(V earlier, V later) {
        return wrap.apply(IntStream.range(0, bins.size())
                .mapToObj(column -> unwrap.apply(earlier)
                        .get(column)
                        .merge(unwrap.apply(later).get(column)))
                .toList());
    }
}
