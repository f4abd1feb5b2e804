package io.gpuflux.internal.window;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.KeyedAggregation;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Labels;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts samples by their own times and keys, and hands over everything at each checkpoint. No window ever closes. */
final class CheckpointAssigner<K> implements WindowAssigner<Checkpoint<K>> {
    private final CheckpointRule rule;
    private final long maxSamples;
    private final Aggregation<KeyedHistograms<K>> aggregation;
    private final Map<Long, Aggregation.Pane<KeyedHistograms<K>>> panes = new TreeMap<>();
    private long series;
    private long counted;
    private long covered;
    private boolean due;

    CheckpointAssigner(CheckpointRule rule) {
        this.rule = rule;
        this.aggregation = KeyedAggregation.histograms(rule.bins(), Integer.MAX_VALUE);
        this.maxSamples = rule.maxSamples();
    }

    /** Cells will do if no checkpoint can fall due before the last of them. */
    @Override
    public boolean takesCells(Span span) {
        if (counted - covered + span.samples(0, span.size()) > maxSamples) {
            return false;
        }
        long room = rule.maxSeries() - series;
        return span.size() < room
                || IntStream.range(0, span.size())
                                .filter(cell -> isNew(span.labels(), cell))
                                .count()
                        < room;
    }

    @Override
    public int count(Span span, int from, int to) {
        int next = from;
        do {
            Aggregation.Pane<KeyedHistograms<K>> pane =
                    panes.computeIfAbsent(rule.grid().pane(span.labels().times()[next]), absent -> aggregation.open());
            long known = pane.footprint().series();
            pane.add(span, next, next + 1);
            series += pane.footprint().series() - known;
            counted += span.samples(next, next + 1);
            next++;
            // A checkpoint covers whole blocks, and a span may be just one slice of a large one.
            due = isFull() && span.endsElement(next);
        } while (next < to && !due);
        return next;
    }

    @Override
    public void tick(long epochMillis, long quietMillis) {
        due = counted > covered;
    }

    @Override
    public void finish(boolean failed) {
        due = counted > covered;
    }

    @Override
    public @Nullable Resumable<Checkpoint<K>> poll() {
        if (!due) {
            return null;
        }
        series = 0;
        covered = counted;
        due = false;
        List<Windowed<KeyedHistograms<K>>> windows = new ArrayList<>(panes.size());
        return Resumable.inTurn(
                panes.entrySet(),
                pane -> pane.getValue().close().map(value -> windows.add(window(pane.getKey(), value))),
                () -> {
                    panes.clear();
                    return new CheckpointValue<>(Collections.unmodifiableList(windows), covered);
                });
    }

    private boolean isNew(Labels labels, int cell) {
        Aggregation.Pane<KeyedHistograms<K>> pane = panes.get(rule.grid().pane(labels.times()[cell]));
        return pane == null || !pane.has(labels.keys()[cell]);
    }

    private boolean isFull() {
        return series >= rule.maxSeries() || counted - covered >= maxSamples;
    }

    /** Works in instants, since the first and the last window reach beyond a long of milliseconds. */
    private Windowed<KeyedHistograms<K>> window(long index, KeyedHistograms<K> value) {
        long step = rule.grid().stepMillis();
        Instant start = index < 0
                ? rule.grid().start(index + 1).minusMillis(step)
                : rule.grid().start(index);
        return new WindowValue<>(value, start, start.plusMillis(step), 0, 0);
    }
}
