package io.gpuflux.samples.kafka.demo;

import io.gpuflux.samples.kafka.cluster.Topics;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Runs a producer, two workers and the merger through a rebalance and a kill, and compares with a plain loop. */
public final class Demo {
    private final Sandbox sandbox;
    private final Topics topics;
    private final Observer observer;
    private final Traffic traffic;
    private final PrintStream out;
    private final long startNanos = System.nanoTime();

    private Demo(Sandbox sandbox, Observer observer, Traffic traffic, PrintStream out) {
        this.sandbox = sandbox;
        this.topics = sandbox.cluster().topics();
        this.observer = observer;
        this.traffic = traffic;
        this.out = out;
    }

    public static Verdict run(Sandbox sandbox, PrintStream out) throws Exception {
        sandbox.createTopics(Traffic.PARTITIONS);
        try (Observer observer = new Observer(sandbox);
                Traffic traffic = new Traffic(sandbox.cluster())) {
            Demo demo = new Demo(sandbox, observer, traffic, out);
            demo.disturb();
            return demo.compare();
        }
    }

    private void disturb() throws Exception {
        say("Kafka is at " + sandbox.cluster().bootstrap() + ". Starting the producer, worker a and the merger.");
        Process first = startWorker("a");
        sandbox.start("merge", "--state=" + sandbox.directory().resolve("state"));
        traffic.start();
        await(
                "the first commit",
                () -> !observer.committed(topics.workerGroup()).isEmpty());

        say("Worker a is committing. Starting worker b, which forces a rebalance.");
        startWorker("b");
        await("the rebalance", () -> !observer.partitionsOf("b").isEmpty());
        awaitProgress("b");

        sandbox.repeatUntil("a transaction of worker a", () -> observer.hasOpenTransaction("a"));
        sandbox.kill(first);
        say("Both were committing. Killed worker a with SIGKILL, "
                + (observer.hasOpenTransaction("a") ? "inside a transaction" : "just after a transaction")
                + ". Starting another.");
        startWorker("a");
        awaitProgress("a");
        say("The new worker is committing. Stopping the producer, and waiting for the totals.");
    }

    private Verdict compare() throws Exception {
        long undecodable = traffic.finish();
        observer.awaitCommitted(topics.workerGroup(), observer.ends(topics.samples()));
        Map<TopicPartition, Long> partials = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> partial : observer.read(topics.partials())) {
            partials.put(new TopicPartition(partial.topic(), partial.partition()), partial.offset() + 1);
        }
        observer.awaitCommitted(topics.mergerGroup(), partials);
        Verdict verdict = new Verdict(
                traffic.expected(),
                undecodable,
                observer.read(topics.totals()),
                observer.read(topics.deadLetters()).size());
        say(verdict.toString());
        return verdict;
    }

    private Process startWorker(String id) throws IOException {
        return sandbox.start("worker", "--id=" + id, "--window=" + Traffic.WINDOW.toMillis(), "--checkpoint=300");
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
