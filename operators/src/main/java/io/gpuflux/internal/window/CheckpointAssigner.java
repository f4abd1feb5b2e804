package io.gpuflux.internal.window;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.KeyedAggregation;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.histogram.KeyedAccumulator;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts samples by their own times and keys, and hands over everything at each checkpoint. No window ever closes. */
final class CheckpointAssigner<K> implements WindowAssigner<Checkpoint<K>> {
    private final CheckpointRule rule;
    private final long maxSamples;
    private final Map<Long, KeyedAccumulator<K>> panes = new TreeMap<>();
    private long series;
    private long counted;
    private long covered;
    private boolean due;

    CheckpointAssigner(CheckpointRule rule) {
        this.rule = rule;
        this.maxSamples = rule.maxSamples();
    }

    @Override
    @SuppressWarnings("unchecked") // The keys came from Samples<K>.
    public int count(Span span, int from, int to) {
        Output.Bucketed rows = (Output.Bucketed) span.result().output(0);
        int[] codes = rows.codes();
        double[] values = rows.values();
        Object[] keys = span.labels().keys();
        long[] times = span.labels().times();
        Batch batch = span.batch();
        int offset = batch.offset();
        long step = rule.grid().stepMillis();

        KeyedAccumulator<K> pane = null;
        long first = 0;
        long last = 0;
        int next = from;
        do {
            long time = times[offset + next];
            if (pane == null || time < first || time > last) {
                pane = panes.computeIfAbsent(
                        rule.grid().pane(time), absent -> new KeyedAccumulator<>(rule.bins(), Integer.MAX_VALUE));
                // At the two ends of time these overflow, which only makes every sample look its pane up.
                first = time - Math.floorMod(time, step);
                last = first + step - 1;
            }
            int known = pane.keys();
            pane.forKey((K) keys[offset + next]).add(codes[span.inResult() + next], values[span.inResult() + next]);
            series += pane.keys() - known;
            counted++;
            next++;
        } while (next < to && !(batch.itemwise() && isFull()));

        // A checkpoint covers whole blocks, and a span may be just one slice of a large one.
        due = isFull() && (batch.itemwise() || offset + next == batch.wholeLength(span.piece()));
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
                pane -> KeyedAggregation.close(pane.getValue()).map(value -> windows.add(window(pane.getKey(), value))),
                () -> {
                    panes.clear();
                    return new CheckpointValue<>(Collections.unmodifiableList(windows), covered);
                });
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
