package io.gpuflux.conformance.histogram;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Windowed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Event-time windows as a plain loop, which puts each sample in every window that it belongs to. */
record EventModel(long size, long step, long lateness, int maxKeys) {
    record Event(String key, long time, double value) {
        static Samples<String> columns(List<Event> events) {
            return Samples.of(
                    events.stream().map(Event::key).toArray(String[]::new),
                    events.stream().mapToLong(Event::time).toArray(),
                    events.stream().mapToDouble(Event::value).toArray());
        }
    }

    void check(String label, List<Windowed<KeyedHistograms<String>>> actual, List<Event> events, Reference layout) {
        TreeMap<Long, List<Event>> byEnd = new TreeMap<>();
        TreeMap<Long, List<Event>> openSteps = new TreeMap<>();
        Map<Long, Long> lateByEnd = new TreeMap<>();
        long watermark = Long.MIN_VALUE;
        for (Event event : events) {
            long firstEnd = Math.floorDiv(event.time(), step) * step + step;
            if (firstEnd <= watermark) {
                lateByEnd.merge(Long.MIN_VALUE, 1L, Long::sum);
                continue;
            }
            openSteps.computeIfAbsent(firstEnd, end -> new ArrayList<>()).add(event);
            watermark = Math.max(watermark, event.time() - lateness);
            close(openSteps, watermark, byEnd, lateByEnd);
        }
        close(openSteps, Long.MAX_VALUE, byEnd, lateByEnd);

        assertThat(actual.stream().map(window -> window.end().toEpochMilli()).toList())
                .as(label)
                .isEqualTo(List.copyOf(byEnd.keySet()));
        for (Windowed<KeyedHistograms<String>> window : actual) {
            long end = window.end().toEpochMilli();
            assertThat(window.start().toEpochMilli()).as(label).isEqualTo(end - size);
            assertThat(window.late()).as(label).isEqualTo(lateByEnd.getOrDefault(end, 0L));
            checkKeys(label + ", window ending at " + end, window.value(), byEnd.get(end), maxKeys, layout);
        }
    }

    static void checkKeys(
            String label, KeyedHistograms<String> actual, List<Event> events, int maxKeys, Reference layout) {
        Map<String, List<Number>> byKey = new LinkedHashMap<>();
        List<Number> other = new ArrayList<>();
        for (Event event : events) {
            boolean kept = byKey.size() < maxKeys || byKey.containsKey(event.key());
            (kept ? byKey.computeIfAbsent(event.key(), key -> new ArrayList<>()) : other).add(event.value());
        }
        assertThat(List.copyOf(actual.byKey().keySet())).as(label).isEqualTo(List.copyOf(byKey.keySet()));
        byKey.forEach((key, samples) ->
                layout.check(label + ", " + key, actual.byKey().get(key), samples));
        layout.check(label + ", other keys", actual.other(), other);
    }

    /** The late samples so far wait under the least key, and go to the first window that closes. */
    private void close(
            TreeMap<Long, List<Event>> openSteps, long until, Map<Long, List<Event>> byEnd, Map<Long, Long> lateByEnd) {
        while (!openSteps.isEmpty() && openSteps.firstKey() <= until) {
            Map.Entry<Long, List<Event>> closed = openSteps.pollFirstEntry();
            lateByEnd.put(closed.getKey(), lateByEnd.getOrDefault(Long.MIN_VALUE, 0L));
            lateByEnd.remove(Long.MIN_VALUE);
            for (long end = closed.getKey(); end < closed.getKey() + size; end += step) {
                byEnd.computeIfAbsent(end, absent -> new ArrayList<>()).addAll(closed.getValue());
            }
        }
    }
}
