package io.gpuflux.samples.kafka.demo;

import io.gpuflux.samples.kafka.cluster.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Watches a deployment from outside, through Kafka alone. */
final class Observer implements AutoCloseable {
    private final Sandbox sandbox;
    private final Topics topics;
    private final Admin admin;

    Observer(Sandbox sandbox) {
        this.sandbox = sandbox;
        this.topics = sandbox.cluster().topics();
        this.admin = sandbox.cluster().admin();
    }

    /** Returns the partitions that a worker owns, which are none until it has joined. */
    Set<TopicPartition> partitionsOf(String worker) throws InterruptedException, ExecutionException {
        return admin.describeConsumerGroups(List.of(topics.workerGroup())).all().get().values().stream()
                .flatMap(group -> group.members().stream())
                .filter(member -> member.groupInstanceId().equals(Optional.of(topics.worker(worker))))
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .collect(Collectors.toSet());
    }

    Map<TopicPartition, Long> committed(String group) throws InterruptedException, ExecutionException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .forEach((partition, offset) -> offsets.put(partition, offset.offset()));
        return offsets;
    }

    boolean hasOpenTransaction(String worker) throws InterruptedException, ExecutionException {
        String id = topics.worker(worker);
        return admin.describeTransactions(List.of(id)).description(id).get().state() == TransactionState.ONGOING;
    }

    /** Waits until a group has committed these offsets, or later ones. */
    void awaitCommitted(String group, Map<TopicPartition, Long> offsets) throws Exception {
        sandbox.await(group + " to reach " + offsets, () -> {
            Map<TopicPartition, Long> committed = committed(group);
            return offsets.entrySet().stream()
                    .allMatch(entry -> committed.getOrDefault(entry.getKey(), 0L) >= entry.getValue());
        });
    }

    /** Returns the ends of a topic's partitions, open transactions included. */
    Map<TopicPartition, Long> ends(String topic) throws InterruptedException, ExecutionException {
        Map<TopicPartition, OffsetSpec> wanted =
                admin.describeTopics(List.of(topic)).allTopicNames().get().values().stream()
                        .flatMap(description -> description.partitions().stream())
                        .collect(Collectors.toMap(
                                info -> new TopicPartition(topic, info.partition()), info -> OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.listOffsets(wanted).all().get().forEach((partition, info) -> ends.put(partition, info.offset()));
        return ends;
    }

    /** Returns all that is committed to a topic, once the transactions that are open now have ended. */
    List<ConsumerRecord<byte[], byte[]>> read(String topic) throws Exception {
        Map<TopicPartition, Long> ends = ends(topic);
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (Consumer<byte[], byte[]> consumer = sandbox.cluster().reader()) {
            consumer.assign(ends.keySet());
            sandbox.repeatUntil("the end of " + topic, () -> {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
                return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
        }
        return records;
    }

    @Override
    public void close() {
        admin.close(Duration.ofSeconds(5));
    }
}
