package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Breakdown;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes windows that hold everything from the start of the first pane. */
final class RunningTotal<V, K, S> implements PaneMerger<V> {
    private final Breakdown<V, K, S> breakdown;
    private final Map<K, S> byKey = new LinkedHashMap<>();
    private @Nullable S other;
    private @Nullable Instant start;
    private long late;
    private long ahead;
    private long bytes;

    RunningTotal(Breakdown<V, K, S> breakdown) {
        this.breakdown = breakdown;
    }

    @Override
    public Resumable<WindowValue<V>> add(WindowValue<V> pane) {
        Instant first = start == null ? pane.start() : start;
        start = first;
        late += pane.late();
        ahead += pane.ahead();
        other = plus(other, breakdown.other().apply(pane.value()));
        return Resumable.forEach(breakdown.byKey().apply(pane.value()).entrySet(), this::addSeries, () -> other)
                .then(this::copy)
                .map(total -> new WindowValue<>(total, first, pane.end(), late, ahead));
    }

    @Override
    public Footprint footprint() {
        return new Footprint(other == null ? 0 : Math.max(1, byKey.size()), bytes);
    }

    private void addSeries(Map.Entry<K, S> series) {
        S known = byKey.get(series.getKey());
        if (known != null || byKey.size() < breakdown.maxKeys()) {
            byKey.put(series.getKey(), plus(known, series.getValue()));
        } else {
            other = plus(other, series.getValue());
        }
    }

    private Resumable<V> copy(S rest) {
        Map<K, S> copy = new LinkedHashMap<>(2 * byKey.size());
        return Resumable.forEach(
                byKey.entrySet(),
                series -> copy.put(series.getKey(), series.getValue()),
                () -> breakdown.join().apply(copy, rest));
    }

    private S plus(@Nullable S total, S added) {
        S sum = total == null ? added : breakdown.merge().apply(total, added);
        bytes += breakdown.bytes().applyAsLong(sum)
                - (total == null ? 0 : breakdown.bytes().applyAsLong(total));
        return sum;
    }
}
