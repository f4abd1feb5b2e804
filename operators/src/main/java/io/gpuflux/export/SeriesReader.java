package io.gpuflux.export;

import io.gpuflux.histogram.Histogram;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Reads a metric for each collection, and gives each series its start time. A failure of the user's code costs only
 * what depends on it, since an exception would take the application's other metrics out of the collection too.
 *
 * <p>Any thread may read, one at a time: a count falls only if it is below the one that was supplied before it.
 *
 * @param <L> a library's set of labels
 */
final class SeriesReader<L> {
    private final Series<L> series;
    private final boolean cumulative;
    private final LongSupplier clock;
    private final Omissions omissions;

    // What the last collection found. Only synchronized methods touch these.
    private Map<?, L> labelsByKey = Map.of();
    private Map<L, Point<L>> points = Map.of();
    private long time;

    /** The samples of one series from {@code start} to {@code end}, in the clock's unit. */
    record Point<L>(L labels, Histogram histogram, long start, long end) {}

    SeriesReader(Series<L> series, boolean cumulative, LongSupplier clock, Omissions omissions) {
        this.series = series;
        this.cumulative = cumulative;
        this.clock = clock;
        this.omissions = omissions;
        time = clock.getAsLong();
    }

    synchronized List<Point<L>> read() {
        omissions.beginCollection();
        Map<?, Series.Entry<L>> entries;
        try {
            entries = series.read();
        } catch (VirtualMachineError fatal) {
            throw fatal;
        } catch (Throwable failure) {
            omissions.report("every series, because its supplier failed", failure);
            return List.of();
        }
        entries.values().forEach(entry -> series.requireFit(entry.histogram()));

        Set<L> incomplete = new HashSet<>();
        Map<L, Histogram> histograms = label(entries, incomplete);
        long now = Math.max(time, clock.getAsLong());
        List<Point<L>> found = new ArrayList<>();
        histograms.forEach((labels, histogram) -> {
            long start = start(labels, histogram);
            found.add(new Point<>(labels, histogram, start, Math.max(start, now)));
        });

        // A series that was left out goes on where it was. One whose keys are gone is forgotten.
        points = new HashMap<>(points);
        points.keySet().retainAll(incomplete);
        found.forEach(point -> points.put(point.labels(), point));
        time = now;
        return found;
    }

    /**
     * Merges the histograms of keys with equal labels. Where a key's labels fail, the series that it last belonged to is
     * left out and added to {@code incomplete}: without that key's share, it would seem to have started again.
     */
    private Map<L, Histogram> label(Map<?, Series.Entry<L>> entries, Set<L> incomplete) {
        Map<L, Histogram> histograms = new LinkedHashMap<>();
        Map<Object, L> latest = new HashMap<>();
        entries.forEach((key, entry) -> {
            try {
                L labels = Objects.requireNonNull(entry.labels().get(), "The function returned null");
                histograms.merge(labels, entry.histogram(), Histogram::merge);
                latest.put(key, labels);
            } catch (VirtualMachineError fatal) {
                throw fatal;
            } catch (Throwable failure) {
                omissions.report("each series whose labels fail", failure);
                L former = labelsByKey.get(key);
                if (cumulative && former != null) {
                    incomplete.add(former);
                    latest.put(key, former);
                }
            }
        });
        labelsByKey = latest;
        histograms.keySet().removeAll(incomplete);
        return histograms;
    }

    /** All that is known of a new series, or of a reset, is that it came after the last collection. */
    private long start(L labels, Histogram histogram) {
        Point<L> last = cumulative ? points.get(labels) : null;
        if (last == null) {
            return time;
        }
        return Resets.between(last.histogram(), histogram) ? last.end() + 1 : last.start();
    }
}
