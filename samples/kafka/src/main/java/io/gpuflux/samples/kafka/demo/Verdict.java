package io.gpuflux.samples.kafka.demo;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.kafka.wire.DeadLetters;
import io.gpuflux.samples.kafka.wire.Instalment;
import io.gpuflux.samples.kafka.wire.Series;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The plain loop's counts beside the merged ones. */
public final class Verdict {
    private static final int DIFFERENCES_SHOWN = 10;

    private final Map<Cell, Long> expected;
    private final long undecodable;
    private final long deadLetters;
    private final Map<Cell, Long> merged = new HashMap<>();
    private long countedUndecodable;
    private long outsideBuckets;

    /** Reads totals as any reader should: the last value of each instalment, added up by series. */
    Verdict(Map<Cell, Long> expected, long undecodable, List<ConsumerRecord<byte[], byte[]>> totals, long deadLetters) {
        this.expected = expected;
        this.undecodable = undecodable;
        this.deadLetters = deadLetters;
        Map<Instalment, byte[]> latest = new HashMap<>();
        totals.forEach(total -> latest.put(Instalment.fromBytes(total.key()), total.value()));
        latest.forEach((instalment, total) -> add(instalment.series(), Histogram.fromBytes(total)));
    }

    public boolean isExact() {
        return merged.equals(expected)
                && outsideBuckets == 0
                && deadLetters == undecodable
                && countedUndecodable == undecodable;
    }

    long samples() {
        return expected.values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public String toString() {
        String letters = undecodable + " undecodable records gave " + deadLetters + " dead letters and a count of "
                + countedUndecodable + ".";
        if (isExact()) {
            return "Exact: all " + expected.size() + " buckets of " + samples() + " samples equal the plain loop's. "
                    + letters;
        }
        return Stream.concat(expected.keySet().stream(), merged.keySet().stream())
                .distinct()
                .filter(cell -> !Objects.equals(expected.get(cell), merged.get(cell)))
                .limit(DIFFERENCES_SHOWN)
                .map(cell -> "\n" + cell + " has " + merged.getOrDefault(cell, 0L) + ", not "
                        + expected.getOrDefault(cell, 0L))
                .collect(Collectors.joining(
                        "", "WRONG: " + outsideBuckets + " samples are in no bucket. " + letters, ""));
    }

    private void add(Series series, Histogram total) {
        if (series.key().equals(DeadLetters.KEY)) {
            countedUndecodable += total.total();
            return;
        }
        outsideBuckets += total.nan() + total.underflow() + total.overflow();
        for (Bucket bucket : total.buckets()) {
            merged.merge(new Cell(series, bucket.index()), bucket.count(), Long::sum);
        }
    }
}
