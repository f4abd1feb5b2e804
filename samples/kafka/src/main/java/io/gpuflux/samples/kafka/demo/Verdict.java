package io.gpuflux.samples.kafka.demo;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.kafka.wire.DeadLetters;
import io.gpuflux.samples.kafka.wire.Instalment;
import io.gpuflux.samples.kafka.wire.Series;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What was produced, compared with what the deployment made of it. */
public final class Verdict {
    private static final int DIFFERENCES_SHOWN = 10;

    /** What the producer committed: the plain loop's histograms, and how many records cannot be decoded. */
    record Input(Map<Series, Reference> series, long undecodable) {}

    /** What the workers and the merger committed. */
    record Output(long partials, List<ConsumerRecord<byte[], byte[]>> totals, long deadLetters) {}

    private final Input input;
    private final List<String> differences = new ArrayList<>();

    Verdict(Input input, Output output) {
        this.input = input;
        // A merger that repeats its work after a crash may still end on the right totals. On the way its readers see
        // them fall, and a crash at another moment would have counted twice.
        if (output.totals().size() != output.partials()) {
            differences.add(output.partials() + " partials gave "
                    + output.totals().size() + " totals, so they were not merged exactly once");
        }
        Map<Series, Histogram> merged = merge(output.totals());
        long counted = 0;
        for (Map.Entry<Series, Histogram> total : merged.entrySet()) {
            if (total.getKey().key().equals(DeadLetters.KEY)) {
                counted += total.getValue().total();
            } else if (!input.series().containsKey(total.getKey())) {
                differences.add(total.getKey() + " has a total, but had no samples");
            }
        }
        if (output.deadLetters() != input.undecodable() || counted != input.undecodable()) {
            differences.add(input.undecodable() + " undecodable records gave " + output.deadLetters()
                    + " dead letters and a count of " + counted);
        }
        input.series().forEach((series, reference) -> {
            Histogram total = merged.get(series);
            if (total == null) {
                differences.add(series + " has no total");
            } else {
                reference.difference(total).ifPresent(difference -> differences.add(series + " " + difference));
            }
        });
    }

    /** Reads totals as any reader should: the last value of each instalment, merged by series. */
    static Map<Series, Histogram> merge(List<ConsumerRecord<byte[], byte[]>> totals) {
        Map<Instalment, byte[]> latest = new HashMap<>();
        totals.forEach(total -> latest.put(Instalment.fromBytes(total.key()), total.value()));
        Map<Series, Histogram> merged = new HashMap<>();
        latest.forEach(
                (instalment, total) -> merged.merge(instalment.series(), Histogram.fromBytes(total), Histogram::merge));
        return merged;
    }

    public boolean isExact() {
        return differences.isEmpty();
    }

    long samples() {
        return input.series().values().stream().mapToLong(Reference::samples).sum();
    }

    @Override
    public String toString() {
        if (!isExact()) {
            return differences.stream().limit(DIFFERENCES_SHOWN).collect(Collectors.joining("\n", "WRONG:\n", ""));
        }
        int buckets =
                input.series().values().stream().mapToInt(Reference::buckets).sum();
        return "Exact: the bounds and counts of all " + buckets + " buckets of " + samples()
                + " samples equal the plain loop's, as do the minimum, maximum and sum of all "
                + input.series().size() + " series. Each partial was merged once, and each of "
                + input.undecodable() + " undecodable records gave one dead letter.";
    }
}
