package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Breakdown;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes overlapping windows by merging panes on the host, so that a device sees each sample once.
 *
 * <p>Each key has a {@link MergeQueue} of its own. One queue of whole panes would not do: a window keeps its first keys,
 * so which keys a run of panes may drop depends on the panes before it. Series are <em>ranked</em> in the order in which
 * they were added, and a window's first keys are those whose oldest series have the lowest ranks.
 */
final class Sliding<V, K, S> implements PaneMerger<V>, MergeQueue.Owner<S> {
    private final Breakdown<V, K, S> breakdown;
    private final TimeGrid grid;
    private final Map<K, MergeQueue<S>> byKey = new HashMap<>();
    private final TreeMap<Long, Map.Entry<K, MergeQueue<S>>> byOldestRank = new TreeMap<>();
    private final MergeQueue<S> others = new MergeQueue<>(this);
    private final Queue<HeldPane> panes = new ArrayDeque<>();
    private long nextRank;
    private long series;
    private long bytes;

    /** A pane whose keys have the ranks before {@code endRank}. */
    private record HeldPane(long index, long endRank, int series) {}

    Sliding(Breakdown<V, K, S> breakdown, TimeGrid grid) {
        this.breakdown = breakdown;
        this.grid = grid;
    }

    @Override
    public Resumable<WindowValue<V>> add(WindowValue<V> pane) {
        long index = grid.pane(pane.start().toEpochMilli());
        long first = index - grid.steps() + 1;
        Map<K, S> added = breakdown.byKey().apply(pane.value());
        HeldPane held = new HeldPane(index, nextRank + added.size(), Math.max(1, added.size()));
        panes.add(held);
        series += held.series();
        others.add(index, breakdown.other().apply(pane.value()));
        return Resumable.forEach(added.entrySet(), this::addSeries, () -> pane)
                .then(same -> dropBefore(first, pane))
                .then(same -> others::stepToTotal)
                .then(this::merge)
                .then(value -> dropBefore(
                        first + 1, new WindowValue<>(value, grid.start(first), pane.end(), pane.late(), pane.ahead())));
    }

    @Override
    public Footprint footprint() {
        return new Footprint(series, bytes);
    }

    @Override
    public S apply(S earlier, S later) {
        return breakdown.merge().apply(earlier, later);
    }

    @Override
    public void replaced(@Nullable S dropped, @Nullable S taken) {
        bytes += (taken == null ? 0 : breakdown.bytes().applyAsLong(taken))
                - (dropped == null ? 0 : breakdown.bytes().applyAsLong(dropped));
    }

    private void addSeries(Map.Entry<K, S> added) {
        MergeQueue<S> queue = byKey.computeIfAbsent(added.getKey(), key -> new MergeQueue<>(this));
        if (queue.isEmpty()) {
            byOldestRank.put(nextRank, Map.entry(added.getKey(), queue));
        }
        queue.add(nextRank++, added.getValue());
    }

    /** Drops one series in each step, and then gives the result. */
    private <R> Resumable<R> dropBefore(long index, R result) {
        return () -> {
            HeldPane oldest = panes.peek();
            if (oldest == null || oldest.index() >= index) {
                return result;
            } else if (!byOldestRank.isEmpty() && byOldestRank.firstKey() < oldest.endRank()) {
                dropOldestOf(byOldestRank.pollFirstEntry().getValue());
            } else {
                series -= panes.remove().series();
                others.removeOldest();
            }
            return null;
        };
    }

    private void dropOldestOf(Map.Entry<K, MergeQueue<S>> key) {
        MergeQueue<S> queue = key.getValue();
        queue.removeOldest();
        if (queue.isEmpty()) {
            byKey.remove(key.getKey());
        } else {
            byOldestRank.put(queue.oldestRank(), key);
        }
    }

    private Resumable<V> merge(S otherOfPanes) {
        var window = new Object() {
            final Map<K, S> kept = new LinkedHashMap<>(2 * Math.min(byKey.size(), breakdown.maxKeys()));
            S other = otherOfPanes;

            S add(K key, S total) {
                if (kept.size() < breakdown.maxKeys()) {
                    kept.put(key, total);
                } else {
                    other = apply(other, total);
                }
                return total;
            }
        };
        return Resumable.inTurn(
                byOldestRank.values(),
                key -> ((Resumable<S>) key.getValue()::stepToTotal).map(total -> window.add(key.getKey(), total)),
                () -> breakdown.join().apply(window.kept, window.other));
    }
}
