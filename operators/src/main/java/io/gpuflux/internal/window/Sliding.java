package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives overlapping windows by merging panes on the host, so that a device sees each sample once. Aligned blocks of
 * sqrt(n) panes are merged once and kept, so a window of n panes takes about 2 sqrt(n) merges, for twice the memory.
 */
final class Sliding<V> implements PaneMerger<V> {
    private final Aggregation<V> aggregation;
    private final TimeGrid grid;
    private final long blockMillis;
    private final TreeMap<Long, V> blocks = new TreeMap<>();
    private final Queue<WindowValue<V>> panes = new ArrayDeque<>();
    private Instant nextEnd = Instant.MIN;
    private Instant closedUntil = Instant.MIN;

    Sliding(Aggregation<V> aggregation, TimeGrid grid) {
        this.aggregation = aggregation;
        this.grid = grid;
        this.blockMillis = grid.stepMillis() * (long) Math.sqrt(grid.steps());
    }

    @Override
    public void add(WindowValue<V> pane) {
        panes.add(pane);
        closeUntil(pane.end());
    }

    @Override
    public void closeUntil(Instant time) {
        closedUntil = latest(closedUntil, time);
    }

    @Override
    public @Nullable Windowed<V> poll() {
        while (!panes.isEmpty() && moved(panes.element().start(), grid.steps()).isBefore(nextEnd)) {
            panes.remove();
        }
        if (panes.isEmpty()) {
            return null;
        }
        Instant end = latest(nextEnd, panes.element().end());
        if (end.isAfter(closedUntil)) {
            return null;
        }
        nextEnd = moved(end, 1);
        List<WindowValue<V>> inside =
                panes.stream().takeWhile(pane -> !pane.end().isAfter(end)).toList();
        // Samples that were left out are reported once, by the first window with their pane.
        WindowValue<V> newest = inside.get(inside.size() - 1);
        boolean first = newest.end().equals(end);
        Instant start = moved(end, -grid.steps());
        V merged = merge(inside, start.toEpochMilli(), end.toEpochMilli());
        return new WindowValue<>(merged, start, end, first ? newest.late() : 0, first ? newest.ahead() : 0);
    }

    private V merge(List<WindowValue<V>> inside, long start, long end) {
        blocks.headMap(start).clear();
        V merged = aggregation.open().snapshot();
        int from = 0;
        while (from < inside.size()) {
            long block = blockOf(inside.get(from));
            int to = from + 1;
            V part = inside.get(from).value();
            if (block >= start && block + blockMillis <= end) {
                while (to < inside.size() && blockOf(inside.get(to)) == block) {
                    to++;
                }
                List<WindowValue<V>> members = inside.subList(from, to);
                part = blocks.computeIfAbsent(
                        block,
                        absent -> members.stream()
                                .map(WindowValue::value)
                                .reduce(aggregation::mergeKeepingKeys)
                                .orElseThrow());
            }
            merged = aggregation.merge(merged, part);
            from = to;
        }
        return merged;
    }

    private Instant moved(Instant boundary, int steps) {
        return grid.start(grid.pane(boundary.toEpochMilli()) + steps);
    }

    private long blockOf(WindowValue<V> pane) {
        return Math.floorDiv(pane.start().toEpochMilli(), blockMillis) * blockMillis;
    }

    private static Instant latest(Instant a, Instant b) {
        return a.isAfter(b) ? a : b;
    }
}
