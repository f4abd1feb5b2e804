package io.gpuflux.samples.kafka.demo;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.TopicSetup;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.wire.SampleRecords;
import io.gpuflux.samples.kafka.wire.Series;
import io.gpuflux.samples.kafka.worker.Latencies;
import io.gpuflux.samples.kafka.worker.Meters;
import io.gpuflux.samples.kafka.worker.Worker;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Measures one worker that reads a filled topic, in the broker's process, and prints the tables of docs/scaling.md. */
public final class Measurement {
    private static final int KEYS = 1000;
    private static final int SAMPLES_IN_A_BLOCK = 20_000;
    private static final int PARTITIONS = 4;
    private static final int PASSES = 2;
    private static final Duration WINDOW = Duration.ofSeconds(10);
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** A million samples to a second of event time. */
    private static final int SAMPLES_IN_A_MILLISECOND = 1000;

    private static final long SAMPLES_IN_A_WINDOW = SAMPLES_IN_A_MILLISECOND * WINDOW.toMillis();

    private final Sandbox sandbox;
    private final GpuScheduler scheduler;
    private final PrintStream out;
    private final List<Samples<String>> window = oneWindow();

    private Measurement(Sandbox sandbox, GpuScheduler scheduler, PrintStream out) {
        this.sandbox = sandbox;
        this.scheduler = scheduler;
        this.out = out;
    }

    public static void run(Sandbox sandbox, PrintStream out) throws Exception {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            new Measurement(sandbox, scheduler, out).run();
        }
    }

    private void run() throws Exception {
        out.printf(
                "%d cores, Java %s, devices: %s%n%n",
                Runtime.getRuntime().availableProcessors(), Runtime.version(), scheduler.devices());
        out.println("| Input | Million samples a second | Polling | Decoding | Committing | Paused |");
        out.println("| --- | --- | --- | --- | --- | --- |");
        List<Samples<String>> thrice =
                Stream.of(window, window, window).flatMap(List::stream).toList();
        operatorsAlone(thrice);
        worker("packed", thrice, block -> List.of(SampleRecords.packed(block)));
        worker("single", window.subList(0, 100), Measurement::singles);
        SchedulerStats stats = scheduler.stats();
        out.printf("%nBatches: %d on a device, %d on the JVM%n%n", stats.deviceBatches(), stats.jvmBatches());
        bytes();
    }

    private void operatorsAlone(List<Samples<String>> blocks) throws IOException {
        long best = Long.MAX_VALUE;
        for (int pass = 0; pass < PASSES; pass++) {
            sandbox.check();
            long start = System.nanoTime();
            Flux.fromIterable(blocks)
                    .transform(new Latencies(WINDOW, Window.time(SECOND)).on(scheduler))
                    .blockLast();
            best = Math.min(best, System.nanoTime() - start);
        }
        out.printf(
                Locale.ROOT, "| the operators alone, with no Kafka | %.1f | | | | |%n", 1e3 * samples(blocks) / best);
    }

    /** Each pass ends when the last sample has been read, so that the wait for the last checkpoint is not timed. */
    private void worker(String kind, List<Samples<String>> blocks, Function<Samples<String>, List<byte[]>> encoder)
            throws Exception {
        Cluster cluster = new Cluster(sandbox.cluster().bootstrap(), Map.of(), new Topics(kind));
        TopicSetup.run(cluster, PARTITIONS);
        fill(cluster, blocks, encoder);
        long samples = samples(blocks);
        Map<TopicPartition, OffsetAndMetadata> beginnings = IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(cluster.topics().samples(), partition))
                .collect(Collectors.toMap(partition -> partition, partition -> new OffsetAndMetadata(0)));
        List<Meters> passes = new ArrayList<>();
        for (int pass = 0; pass < PASSES; pass++) {
            try (Worker worker = Worker.connect(
                    cluster, "pass" + pass, false, new Latencies(WINDOW, Window.time(SECOND)).on(scheduler))) {
                worker.start();
                sandbox.repeatUntil("the worker", () -> {
                    worker.step();
                    return worker.meters().read() >= samples;
                });
                passes.add(worker.meters());
            }
            try (Admin admin = cluster.admin()) {
                admin.alterConsumerGroupOffsets(cluster.topics().workerGroup(), beginnings)
                        .all()
                        .get();
            }
        }
        Meters best = passes.stream()
                .min(Comparator.comparingLong(Meters::totalNanos))
                .orElseThrow();
        out.printf(Locale.ROOT, "| %s records | %.1f |", kind, 1e3 * samples / best.totalNanos());
        for (Meters.Phase phase : Meters.Phase.values()) {
            out.printf(Locale.ROOT, " %.0f%% |", 100 * best.share(phase));
        }
        out.println();
    }

    /**
     * Sends one request at a time. A new partition may refuse the first batch while it starts, and then take the second.
     * The first is then out of order for good, and is dropped two minutes later.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
    private void fill(Cluster cluster, List<Samples<String>> blocks, Function<Samples<String>, List<byte[]>> encoder)
            throws IOException {
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        Map<String, Integer> settings = Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG, 1 << 18, ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        try (Producer<byte[], byte[]> producer = cluster.producer(settings, Map.of())) {
            for (int i = 0; i < blocks.size(); i++) {
                sandbox.check();
                for (byte[] value : encoder.apply(blocks.get(i))) {
                    producer.send(
                            new ProducerRecord<>(cluster.topics().samples(), i % PARTITIONS, null, value),
                            (sent, error) -> failure.compareAndSet(null, error));
                }
            }
        }
        if (failure.get() != null) {
            throw new IOException("Cannot fill " + cluster.topics().samples(), failure.get());
        }
    }

    /** Checkpoints go by count here, as they would fall if the samples came in real time. */
    private void bytes() {
        long packed = window.stream()
                .mapToLong(block -> SampleRecords.packed(block).length)
                .sum();
        long single = window.stream()
                .flatMap(block -> singles(block).stream())
                .mapToLong(value -> value.length)
                .sum();
        out.println("| One window: " + SAMPLES_IN_A_WINDOW + " samples, " + KEYS
                + " keys | Records | Bytes | Of the packed input |");
        out.println("| --- | --- | --- | --- |");
        row("single records", SAMPLES_IN_A_WINDOW, single, packed);
        row("packed records", window.size(), packed, packed);
        for (Duration interval : List.of(SECOND, WINDOW)) {
            Window checkpoints = Window.count(SAMPLES_IN_A_MILLISECOND * interval.toMillis());
            long[] sizes = Flux.fromIterable(window)
                    .transform(new Latencies(WINDOW, checkpoints).on(scheduler))
                    .flatMapIterable(Checkpoint::windows)
                    .flatMapIterable(part -> part.value().byKey().entrySet())
                    .toStream()
                    .mapToLong(entry -> (long) new Series(entry.getKey(), Instant.EPOCH, WINDOW).toBytes().length
                            + entry.getValue().toBytes().length)
                    .toArray();
            row(
                    "partials, every " + interval.toSeconds() + " s",
                    sizes.length,
                    Arrays.stream(sizes).sum(),
                    packed);
        }
    }

    private void row(String name, long records, long bytes, long packed) {
        out.printf(Locale.ROOT, "| %s | %,d | %,d | %.2f%% |%n", name, records, bytes, 100.0 * bytes / packed);
    }

    private static long samples(List<Samples<String>> blocks) {
        return (long) blocks.size() * SAMPLES_IN_A_BLOCK;
    }

    private static List<byte[]> singles(Samples<String> block) {
        return IntStream.range(0, block.size())
                .mapToObj(i -> SampleRecords.single(block.key(i), block.epochMillis(i), block.value(i)))
                .toList();
    }

    private static List<Samples<String>> oneWindow() {
        SplittableRandom random = new SplittableRandom(9);
        String[] names = IntStream.range(0, KEYS).mapToObj(i -> "service-" + i).toArray(String[]::new);
        List<Samples<String>> blocks = new ArrayList<>();
        for (long first = 0; first < SAMPLES_IN_A_WINDOW; first += SAMPLES_IN_A_BLOCK) {
            String[] keys = new String[SAMPLES_IN_A_BLOCK];
            long[] times = new long[SAMPLES_IN_A_BLOCK];
            double[] micros = new double[SAMPLES_IN_A_BLOCK];
            for (int i = 0; i < SAMPLES_IN_A_BLOCK; i++) {
                keys[i] = names[random.nextInt(KEYS)];
                times[i] = (first + i) / SAMPLES_IN_A_MILLISECOND;
                micros[i] = 1000 * Math.exp(3 + 1.2 * random.nextGaussian());
            }
            blocks.add(Samples.of(keys, times, micros));
        }
        return blocks;
    }
}
