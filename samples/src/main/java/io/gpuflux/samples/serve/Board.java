package io.gpuflux.samples.serve;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Windowed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the page shows. The pipeline writes it, and browsers read an immutable view, so they never hold ingest up. */
final class Board {
    static final int SECONDS = 120;
    static final int COARSEST_SCALE = 2;
    private static final int KEY_SECONDS = 10;
    private static final int CELLS_PER_OCTAVE = 1 << COARSEST_SCALE;

    /** At least 7.5 decades, where the page's axis reaches seven from the median. */
    private static final int CELLS_BESIDE_MEDIAN = 100;

    private final Bins bins;
    private final Deque<Second> seconds = new ArrayDeque<>();
    private final Map<String, History> histories = new TreeMap<>();
    private long total;
    private volatile View view = new View(0, List.of(), List.of());

    record View(long total, List<Second> seconds, List<Key> keys) {}

    /** A column of the heat map. Cell i counts the values in (2^(i/4), 2^((i+1)/4)]. */
    record Second(long time, long count, long notPositive, Map<Integer, Long> cells, Percentiles percentiles) {}

    /**
     * @param total all of the key's samples
     * @param recent those of the ten seconds up to its last one, which the percentiles describe
     * @param peak of the two minutes up to its last sample; null if those had no finite one
     */
    record Key(
            String name,
            long total,
            long recent,
            long lastSeen,
            Percentiles percentiles,
            @Nullable Peak peak) {}

    /** The second in which a key's p99 was highest. */
    record Peak(long time, double p99) {}

    record Percentiles(
            @Nullable Double p50,
            @Nullable Double p99,
            @Nullable Double p999) {
        static Percentiles of(Histogram histogram) {
            return Double.isNaN(histogram.min())
                    ? new Percentiles(null, null, null)
                    : new Percentiles(histogram.quantile(0.5), histogram.quantile(0.99), histogram.quantile(0.999));
        }
    }

    private final class History {
        private final TreeMap<Long, Histogram> recent = new TreeMap<>();

        /** A sliding maximum: only the seconds that no later one has reached, so the first is the highest. */
        private final Deque<Peak> peaks = new ArrayDeque<>();

        private Key summary = new Key("", 0, 0, 0, new Percentiles(null, null, null), null);

        void add(String name, long time, Histogram histogram) {
            recent.put(time, histogram);
            double p99 = histogram.quantile(0.99);
            peaks.removeIf(peak -> peak.time() <= time - SECONDS || peak.p99() <= p99);
            if (!Double.isNaN(p99)) {
                peaks.add(new Peak(time, p99));
            }
            Histogram merged = merge(recent.values());
            summary = new Key(
                    name,
                    summary.total() + histogram.total(),
                    merged.total(),
                    time,
                    Percentiles.of(merged),
                    peaks.peek());
        }
    }

    /** Takes exponential bins that are at least as fine as the heat map's cells. */
    Board(Bins bins) {
        this.bins = bins;
    }

    /** Takes the pipeline's windows, one at a time. */
    void add(Windowed<KeyedHistograms<String>> window) {
        long time = window.start().getEpochSecond();
        // Silent keys too give up their old seconds: a histogram of wildly spread values takes megabytes.
        histories
                .values()
                .forEach(history ->
                        history.recent.headMap(time - KEY_SECONDS, true).clear());
        Map<String, Histogram> byKey = window.value().byKey();
        byKey.forEach((key, histogram) ->
                histories.computeIfAbsent(key, unused -> new History()).add(key, time, histogram));
        Histogram all = merge(byKey.values());
        total += all.total();
        seconds.add(column(time, all));
        seconds.removeIf(second -> second.time() <= time - SECONDS);

        List<Key> keys = new ArrayList<>();
        histories.values().forEach(history -> keys.add(history.summary));
        view = new View(total, List.copyOf(seconds), keys);
    }

    View view() {
        return view;
    }

    private static Second column(long time, Histogram histogram) {
        Map<Integer, Long> cells = new TreeMap<>();
        // The infinities are in no bucket. They go to the cell above the largest double, and with the negative values.
        if (histogram.overflow() > 0) {
            cells.put((Double.MAX_EXPONENT + 1) * CELLS_PER_OCTAVE, histogram.overflow());
        }
        long notPositive = histogram.underflow();
        double cellsPerBucket =
                Math.scalb((double) CELLS_PER_OCTAVE, -histogram.scale().orElseThrow());
        for (Bucket bucket : histogram.buckets()) {
            if (bucket.upper() > 0) {
                cells.merge((int) Math.floor(bucket.index() * cellsPerBucket), bucket.count(), Long::sum);
            } else {
                notPositive += bucket.count();
            }
        }
        return new Second(time, histogram.total(), notPositive, folded(cells), Percentiles.of(histogram));
    }

    /**
     * Adds the cells that are far from the median to the lowest or the highest one, which the page shows in its strips.
     * Doubles span 8,400 cells, and a sender with the wrong byte order fills them all, in every second of every poll.
     */
    private static Map<Integer, Long> folded(Map<Integer, Long> cells) {
        List<Map.Entry<Integer, Long>> sorted = List.copyOf(cells.entrySet());
        long toMedian = cells.values().stream().mapToLong(Long::longValue).sum() / 2;
        int median = 0;
        while (median < sorted.size() && sorted.get(median).getValue() <= toMedian) {
            toMedian -= sorted.get(median++).getValue();
        }
        Map<Integer, Long> kept = new TreeMap<>();
        for (int i = 0; i < sorted.size(); i++) {
            int target = Math.abs(i - median) <= CELLS_BESIDE_MEDIAN ? i : i < median ? 0 : sorted.size() - 1;
            kept.merge(sorted.get(target).getKey(), sorted.get(i).getValue(), Long::sum);
        }
        return kept;
    }

    private Histogram merge(Iterable<Histogram> histograms) {
        Histogram merged = Histogram.empty(bins);
        for (Histogram histogram : histograms) {
            merged = merged.merge(histogram);
        }
        return merged;
    }
}
