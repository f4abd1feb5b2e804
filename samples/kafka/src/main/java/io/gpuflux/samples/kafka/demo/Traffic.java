package io.gpuflux.samples.kafka.demo;

import io.gpuflux.histogram.Samples;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.wire.SampleRecords;
import io.gpuflux.samples.kafka.wire.Series;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Produces the demo's input on a thread of its own, and counts it with a plain loop that uses none of the library. The
 * input has single records, packed batches, records that cannot be decoded and aborted transactions, and each partition's
 * event time lags that of the one before by more than a window.
 */
final class Traffic implements AutoCloseable {
    static final int PARTITIONS = 4;
    static final Duration WINDOW = Duration.ofSeconds(10);

    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final int KEYS = 8;
    private static final int PACKED = 2000;
    private static final int SINGLES = 10;

    private final Random random = new Random(9);
    private final Map<Series, Reference> expected = new HashMap<>();
    private final Cluster cluster;
    private final FutureTask<Long> task = new FutureTask<>(this::produce);
    private volatile boolean stopped;

    Traffic(Cluster cluster) {
        this.cluster = cluster;
    }

    void start() {
        new Thread(task, "traffic").start();
    }

    /** Throws if producing has failed. */
    void check() throws InterruptedException, ExecutionException {
        if (task.isDone()) {
            task.get();
        }
    }

    /** Stops, and returns what has been committed. */
    Verdict.Input finish() throws InterruptedException, ExecutionException {
        stopped = true;
        return new Verdict.Input(expected, task.get());
    }

    @Override
    public void close() {
        task.cancel(true);
    }

    private long produce() throws InterruptedException {
        long undecodable = 0;
        String id = cluster.topics().prefix() + ".traffic";
        Producer<byte[], byte[]> producer =
                cluster.producer(Map.of(), Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, id));
        try {
            producer.initTransactions();
            for (int round = 0; !stopped; round++) {
                boolean counts = round % 7 != 3;
                producer.beginTransaction();
                for (int partition = 0; partition < PARTITIONS; partition++) {
                    sendSamples(producer, partition, START_MILLIS + 1000L * round - 25_000L * partition, counts);
                }
                byte[] whole = SampleRecords.single("cut", START_MILLIS, 1);
                send(producer, round % PARTITIONS, Arrays.copyOf(whole, round % whole.length));
                producer.flush();
                if (counts) {
                    producer.commitTransaction();
                    undecodable++;
                } else {
                    producer.abortTransaction();
                }
                Thread.sleep(100);
            }
        } finally {
            producer.close(Duration.ZERO);
        }
        return undecodable;
    }

    private void sendSamples(Producer<byte[], byte[]> producer, int partition, long now, boolean counts) {
        Samples<String> batch = samples(PACKED, now, counts);
        send(producer, partition, SampleRecords.packed(batch));
        Samples<String> singles = samples(SINGLES, now, counts);
        for (int i = 0; i < singles.size(); i++) {
            send(producer, partition, SampleRecords.single(singles.key(i), singles.epochMillis(i), singles.value(i)));
        }
    }

    private Samples<String> samples(int size, long now, boolean counts) {
        String[] keys = new String[size];
        long[] times = new long[size];
        double[] micros = new double[size];
        for (int i = 0; i < size; i++) {
            keys[i] = "service-" + random.nextInt(KEYS);
            times[i] = now - random.nextInt(3000);
            micros[i] = 1000 * Math.exp(3 + 1.2 * random.nextGaussian());
            if (counts) {
                Instant start = Instant.ofEpochMilli(times[i] - times[i] % WINDOW.toMillis());
                expected.computeIfAbsent(new Series(keys[i], start, WINDOW), series -> new Reference())
                        .add(micros[i] / 1000);
            }
        }
        return Samples.of(keys, times, micros);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A send that fails makes the commit fail.
    private void send(Producer<byte[], byte[]> producer, int partition, byte[] value) {
        producer.send(new ProducerRecord<>(cluster.topics().samples(), partition, null, value));
    }
}
