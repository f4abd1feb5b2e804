package io.gpuflux.samples.kafka.demo;

import io.gpuflux.samples.kafka.Main;
import io.gpuflux.samples.kafka.cluster.Topics;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Runs a producer, two workers and the merger through a rebalance and two kills, and compares with a plain loop. */
public final class Demo {
    private final Sandbox sandbox;
    private final Class<?> main;
    private final Topics topics;
    private final Observer observer;
    private final Traffic traffic;
    private final PrintStream out;
    private final long startNanos = System.nanoTime();

    private Demo(Sandbox sandbox, Class<?> main, Observer observer, Traffic traffic, PrintStream out) {
        this.sandbox = sandbox;
        this.main = main;
        this.topics = sandbox.cluster().topics();
        this.observer = observer;
        this.traffic = traffic;
        this.out = out;
    }

    public static Verdict run(Sandbox sandbox, PrintStream out) throws Exception {
        return run(sandbox, Main.class, out);
    }

    /** Runs the workers and the merger of another main class, such as one with a fault that the verdict should find. */
    static Verdict run(Sandbox sandbox, Class<?> main, PrintStream out) throws Exception {
        sandbox.createTopics(Traffic.PARTITIONS);
        try (Observer observer = new Observer(sandbox);
                Traffic traffic = new Traffic(sandbox.cluster())) {
            Demo demo = new Demo(sandbox, main, observer, traffic, out);
            demo.disturb();
            return demo.compare();
        }
    }

    private void disturb() throws Exception {
        say("Kafka is at " + sandbox.cluster().bootstrap() + ". Starting the producer, worker a and the merger.");
        Process first = startWorker("a");
        Process merger = startMerger();
        traffic.start();
        await(
                "the first commit",
                () -> !observer.committed(topics.workerGroup()).isEmpty());

        say("Worker a is committing. Starting worker b, which forces a rebalance.");
        startWorker("b");
        await("the rebalance", () -> !observer.partitionsOf("b").isEmpty());
        awaitProgress("b");

        say("Both are committing.");
        while (!killBetweenCommits(merger)) {
            say("Killed the merger with SIGKILL, but just after a commit. Starting another, to kill that too.");
            merger = startMerger();
        }
        say("Killed the merger with SIGKILL, with totals written and not committed. Starting another.");
        startMerger();

        sandbox.repeatUntil("a transaction of worker a", () -> observer.hasOpenTransaction("a"));
        sandbox.kill(first);
        say("Killed worker a with SIGKILL, "
                + (observer.hasOpenTransaction("a") ? "inside a transaction" : "just after a transaction")
                + ". Starting another.");
        startWorker("a");
        awaitProgress("a");
        say("The new worker is committing. Stopping the producer, and waiting for the totals.");
    }

    /**
     * Kills a merger that has committed some state, and has written more totals since. Only a transaction takes those
     * back. Returns false if it committed them at the last moment.
     */
    private boolean killBetweenCommits(Process merger) throws Exception {
        Map<TopicPartition, Long> before = observer.committed(topics.mergerGroup());
        await(
                "the merger to commit",
                () -> !observer.committed(topics.mergerGroup()).equals(before));
        Map<TopicPartition, Long> committed;
        do {
            committed = observer.committed(topics.mergerGroup());
            // The commit's markers may be yet to come, one for each partition.
            long written = totalsWritten() + Traffic.PARTITIONS;
            sandbox.repeatUntil("more totals", () -> totalsWritten() > written);
        } while (!observer.committed(topics.mergerGroup()).equals(committed));
        sandbox.kill(merger);
        return observer.committed(topics.mergerGroup()).equals(committed);
    }

    private long totalsWritten() throws Exception {
        return observer.ends(topics.totals()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private Verdict compare() throws Exception {
        Verdict.Input input = traffic.finish();
        observer.awaitCommitted(topics.workerGroup(), observer.ends(topics.samples()));
        List<ConsumerRecord<byte[], byte[]>> partials = observer.read(topics.partials());
        Map<TopicPartition, Long> ends = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> partial : partials) {
            ends.put(new TopicPartition(partial.topic(), partial.partition()), partial.offset() + 1);
        }
        observer.awaitCommitted(topics.mergerGroup(), ends);
        Verdict verdict = new Verdict(
                input,
                new Verdict.Output(
                        partials.size(),
                        observer.read(topics.totals()),
                        observer.read(topics.deadLetters()).size()));
        say(verdict.toString());
        return verdict;
    }

    private Process startMerger() throws IOException {
        return sandbox.start(
                main, "merge", "--id=m", "--state=" + sandbox.directory().resolve("state"));
    }

    private Process startWorker(String id) throws IOException {
        return sandbox.start(main, "worker", "--id=" + id, "--window=" + Traffic.WINDOW.toMillis(), "--checkpoint=300");
    }

    /** Waits until a worker has committed input that does not exist yet, so that no earlier process can have. */
    private void awaitProgress(String worker) throws Exception {
        Map<TopicPartition, Long> ends = observer.ends(topics.samples());
        await("worker " + worker + " to commit", () -> {
            Map<TopicPartition, Long> committed = observer.committed(topics.workerGroup());
            return observer.partitionsOf(worker).stream()
                    .anyMatch(partition -> committed.getOrDefault(partition, 0L) > ends.getOrDefault(partition, 0L));
        });
    }

    private void await(String what, Callable<Boolean> condition) throws Exception {
        sandbox.await(what, () -> {
            traffic.check();
            return condition.call();
        });
    }

    private void say(String text) {
        out.printf(Locale.ROOT, "%5.1f s  %s%n", (System.nanoTime() - startNanos) / 1e9, text);
    }
}
