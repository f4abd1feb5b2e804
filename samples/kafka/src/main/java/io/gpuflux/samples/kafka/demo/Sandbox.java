package io.gpuflux.samples.kafka.demo;

import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.TopicSetup;
import io.gpuflux.samples.kafka.cluster.Topics;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Owns all that a demo makes: a folder, a broker or else topics on the user's cluster, and processes. */
public final class Sandbox implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Path directory;
    private final @Nullable LocalBroker broker;
    private final Cluster cluster;
    private final BooleanSupplier stopped;
    private final Map<Process, Path> logs = new LinkedHashMap<>();
    private boolean hasTopics;
    private int started;

    private Sandbox(Path directory, @Nullable LocalBroker broker, Cluster cluster, BooleanSupplier stopped) {
        this.directory = directory;
        this.broker = broker;
        this.cluster = cluster;
        this.stopped = stopped;
    }

    /** Starts a broker, unless it is given one. The topics have names of their own, which no other run shares. */
    public static Sandbox open(Optional<String> bootstrap, Map<String, String> settings, BooleanSupplier stopped)
            throws IOException {
        Path directory = Files.createTempDirectory("gpuflux-kafka-");
        try {
            LocalBroker broker = bootstrap.isPresent() ? null : new LocalBroker(directory);
            String address = broker == null ? bootstrap.orElseThrow() : broker.address();
            Topics topics = new Topics("gpuflux-demo-" + UUID.randomUUID());
            return new Sandbox(directory, broker, new Cluster(address, settings, topics), stopped);
        } catch (IOException | RuntimeException failed) {
            Utils.delete(directory.toFile());
            throw failed;
        }
    }

    public Cluster cluster() {
        return cluster;
    }

    Path directory() {
        return directory;
    }

    void createTopics(int partitions) throws InterruptedException {
        TopicSetup.run(cluster, partitions);
        hasTopics = true;
    }

    /** Runs a command in a JVM of its own. */
    Process start(Class<?> main, String... arguments) throws IOException {
        Path config = directory.resolve("client.properties");
        if (Files.notExists(config)) {
            try (OutputStream out = Files.newOutputStream(config)) {
                Utils.mkProperties(cluster.settings()).store(out, null);
            }
        }
        // These processes live for seconds, so a quick start counts for more than peak speed.
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        command.addAll(List.of(
                "--bootstrap=" + cluster.bootstrap(),
                "--prefix=" + cluster.topics().prefix(),
                "--config=" + config));
        Path log = directory.resolve(arguments[0] + "-" + ++started + ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        logs.put(process, log);
        return process;
    }

    /** Sends SIGKILL, and waits for the end. */
    void kill(Process process) {
        logs.remove(process);
        process.destroyForcibly().onExit().join();
    }

    /** Throws if the user has asked to stop, or a process has ended by itself. */
    void check() throws IOException {
        if (stopped.getAsBoolean()) {
            throw new IllegalStateException("Stopped before the end");
        }
        for (Map.Entry<Process, Path> entry : logs.entrySet()) {
            if (!entry.getKey().isAlive()) {
                throw new IllegalStateException(
                        "A process ended with status " + entry.getKey().exitValue() + "\n" + output(entry.getValue()));
            }
        }
    }

    /** Asks again and again. The condition sets the pace. */
    void repeatUntil(String what, Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        do {
            check();
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                StringBuilder message = new StringBuilder("Waited " + PATIENCE.toSeconds() + " s in vain for " + what);
                for (Path log : logs.values()) {
                    message.append('\n').append(output(log));
                }
                throw new IllegalStateException(message.toString());
            }
        } while (!condition.call());
    }

    void await(String what, Callable<Boolean> condition) throws Exception {
        repeatUntil(what, () -> {
            Thread.sleep(50);
            return condition.call();
        });
    }

    @Override
    public void close() throws IOException {
        try {
            List.copyOf(logs.keySet()).forEach(this::kill);
            if (broker != null) {
                broker.close();
            } else if (hasTopics) {
                deleteTopics();
            }
        } finally {
            Utils.delete(directory.toFile());
        }
    }

    /** The groups go by themselves, once their members have timed out and their topics are gone. */
    private void deleteTopics() {
        String prefix = cluster.topics().prefix() + ".";
        try (Admin admin = cluster.admin()) {
            List<String> own = admin.listTopics().names().toCompletionStage().toCompletableFuture().join().stream()
                    .filter(topic -> topic.startsWith(prefix))
                    .toList();
            admin.deleteTopics(own)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    private static String output(Path log) throws IOException {
        return log.getFileName() + ":\n" + new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }
}
