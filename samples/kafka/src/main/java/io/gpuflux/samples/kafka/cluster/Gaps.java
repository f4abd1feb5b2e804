package io.gpuflux.samples.kafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/**
 * Decides where a group reads on when it has no usable offset, which Kafka would do in silence. A gap is any distance
 * between where the group stopped and where it can go on: records that would be missed, or counted twice. It stops the
 * process, or with {@link #FLAG} is logged. Sizes are in offsets, of which transaction markers take some.
 *
 * @param input the topic that the group reads
 * @param output the topic that it writes, which shows whether it has ever counted anything
 */
public record Gaps(Cluster cluster, String input, String output, boolean accepted) {
    public static final String FLAG = "--accept-gaps";

    private static final System.Logger LOG = System.getLogger(Gaps.class.getName());
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** Positions partitions that have no committed offset. That is no gap if they are new, and begin at offset 0. */
    void start(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        Set<TopicPartition> all = partitions(consumer, input);
        // A group's offsets expire all together. The second look finds a first commit that came in the meantime.
        boolean lost = committed(consumer, all).isEmpty()
                && hasOutput()
                && committed(consumer, all).isEmpty();
        if (!lost) {
            // If offset 0 has been deleted, the next fetch says so.
            partitions.forEach(partition -> consumer.seek(partition, 0));
            return;
        }
        Map<TopicPartition, Long> beginnings = consumer.beginningOffsets(all);
        long gone = sum(beginnings);
        report("The group " + consumer.groupMetadata().groupId() + " has written to " + output
                + ", but its offsets have expired or been deleted. Up to " + (sum(consumer.endOffsets(all)) - gone)
                + " records of " + input + " would be counted twice"
                + (gone == 0 ? "." : ", and up to " + gone + " that are gone may never have been counted."));
        skipTo(consumer, subset(beginnings, partitions));
    }

    /** Positions partitions whose offsets the log does not hold. */
    void resume(Consumer<?, ?> consumer, OffsetOutOfRangeException failure) {
        Set<TopicPartition> all = partitions(consumer, input);
        Map<TopicPartition, Long> beginnings = consumer.beginningOffsets(all);
        Map<TopicPartition, Long> ends = consumer.endOffsets(all);
        Map<TopicPartition, Long> targets = subset(beginnings, failure.partitions());
        Map<TopicPartition, Long> positions = new HashMap<>();
        if (!accepted) {
            // Kafka names one partition at a time, but whoever decides to go on needs the whole loss.
            all.forEach(partition -> positions.put(partition, 0L));
            positions.putAll(committed(consumer, all));
        }
        positions.putAll(failure.offsetOutOfRangePartitions());
        if (failure instanceof LogTruncationException truncation) {
            truncation.divergentOffsets().forEach((partition, offset) -> targets.put(partition, offset.offset()));
        }

        List<String> gaps = new ArrayList<>();
        long size = 0;
        for (TopicPartition partition : sorted(positions.keySet())) {
            long position = positions.getOrDefault(partition, 0L);
            long next = targets.getOrDefault(partition, Math.max(position, beginnings.getOrDefault(partition, 0L)));
            size += Math.abs(next - position);
            if (next > position) {
                gaps.add("offsets " + position + " to " + (next - 1) + " of " + partition + " were deleted unread");
            } else if (next < position) {
                gaps.add(partition + " was read up to offset " + position + ", but has been cut short or made anew. It"
                        + " ends at " + ends.get(partition) + ", and would be read again from " + next);
            }
        }
        report("The group " + consumer.groupMetadata().groupId() + " has a gap of up to " + size + " records: "
                + String.join("; ", gaps) + ".");
        skipTo(consumer, targets);
    }

    private void report(String gap) {
        if (!accepted) {
            throw new KafkaException(gap + " Set the group's offsets, or give " + FLAG + " to go on regardless.");
        }
        LOG.log(System.Logger.Level.WARNING, gap + " Going on, because of " + FLAG + ".");
    }

    /** Commits at once, so that the next run needs no flag even if no record comes before it. */
    private static void skipTo(Consumer<?, ?> consumer, Map<TopicPartition, Long> targets) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        targets.forEach((partition, offset) -> offsets.put(partition, new OffsetAndMetadata(offset)));
        offsets.forEach(consumer::seek);
        try {
            consumer.commitSync(offsets);
        } catch (RebalanceInProgressException | CommitFailedException rebalancing) {
            LOG.log(System.Logger.Level.DEBUG, "The next commit or the next owner will pass the gap", rebalancing);
        }
    }

    /** The output's end alone would not tell, since a first transaction that was aborted moves it too. */
    private boolean hasOutput() {
        try (Consumer<byte[], byte[]> reader = cluster.reader()) {
            Set<TopicPartition> partitions = partitions(reader, output);
            if (sum(reader.beginningOffsets(partitions)) > 0) {
                return true;
            }
            Map<TopicPartition, Long> ends = reader.endOffsets(partitions);
            reader.assign(partitions);
            long start = System.nanoTime();
            while (ends.entrySet().stream().anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
                if (!reader.poll(POLL).isEmpty()) {
                    return true;
                }
                if (System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw new KafkaException("Cannot read " + output + " to learn whether this is a first start");
                }
            }
            return false;
        }
    }

    private static Set<TopicPartition> partitions(Consumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .collect(Collectors.toSet());
    }

    private static Map<TopicPartition, Long> committed(Consumer<?, ?> consumer, Set<TopicPartition> partitions) {
        return consumer.committed(partitions).entrySet().stream()
                .filter(entry -> entry.getValue() != null)
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    private static Map<TopicPartition, Long> subset(
            Map<TopicPartition, Long> offsets, Collection<TopicPartition> kept) {
        Map<TopicPartition, Long> subset = new HashMap<>(offsets);
        subset.keySet().retainAll(kept);
        return subset;
    }

    private static List<TopicPartition> sorted(Set<TopicPartition> partitions) {
        return partitions.stream()
                .sorted(Comparator.comparingInt(TopicPartition::partition))
                .toList();
    }

    private static long sum(Map<TopicPartition, Long> offsets) {
        return offsets.values().stream().mapToLong(Long::longValue).sum();
    }
}
