package io.gpuflux.bench;

import io.gpuflux.bench.Player.Command;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A {@link Player}'s process, seen from the benchmark's. It is stopped by a signal except while it obeys a command.
 * A JVM that merely waited would go on compiling, which would slow its rivals and lengthen its own warm-up.
 */
final class Fork implements AutoCloseable {
    private final Process process;
    private final BufferedReader replies;
    private final Writer commands;

    Fork(ProcessBuilder player) throws IOException {
        process = player.start();
        replies = process.inputReader();
        commands = process.outputWriter();
    }

    /** A stopped process would not notice that this one has gone. */
    static void endWithThisProcess() {
        Runtime.getRuntime().addShutdownHook(new Thread(Fork::endAll));
    }

    /** Ends every JVM that this one has started. */
    static void endAll() {
        ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    }

    /** Waits until the data is made, and returns the number of values in a run. */
    long awaitData() throws IOException, InterruptedException {
        return Long.parseLong(replyAndStop());
    }

    void warmUp(long millis) throws IOException, InterruptedException {
        ask(Command.WARM_UP, millis);
    }

    Turn turn(long millis) throws IOException, InterruptedException {
        return Turn.parse(ask(Command.TURN, millis));
    }

    FirstRuns.Jvm firstRuns() throws IOException, InterruptedException {
        String[] parts = ask(Command.FIRST_RUNS, FirstRuns.RUNS).split(",");
        return new FirstRuns.Jvm(
                Long.parseLong(parts[0]),
                Arrays.stream(parts[1].split(" ")).mapToLong(Long::parseLong).toArray(),
                Turn.parse(parts[2]));
    }

    /** Returns the digests of one more run, and lets the process end. */
    double[][] finish() throws IOException, InterruptedException {
        Path file = Files.createTempFile("gpuflux-bench", ".digests");
        try {
            ask(Command.DIGEST, file);
            signal("CONT");
            commands.close();
            if (process.waitFor() != 0) {
                throw new IOException("its JVM failed as it ended");
            }
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
                return (double[][]) in.readObject();
            }
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        } finally {
            Files.delete(file);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private String ask(Command command, Object argument) throws IOException, InterruptedException {
        signal("CONT");
        commands.write(command + " " + argument + "\n");
        commands.flush();
        return replyAndStop();
    }

    private String replyAndStop() throws IOException, InterruptedException {
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            int mark = line.indexOf(Player.REPLY);
            if (mark >= 0) {
                signal("STOP");
                return line.substring(mark + Player.REPLY.length());
            }
            System.err.println(line);
        }
        throw new IOException("its JVM ended with status " + process.waitFor());
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (!process.isAlive()
                || new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                                .start()
                                .waitFor()
                        != 0) {
            throw new IOException("its JVM did not take the signal " + name);
        }
    }
}
