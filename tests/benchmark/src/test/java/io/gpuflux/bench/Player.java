package io.gpuflux.bench;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * The program of a contender's JVM, which it has to itself, so that the JIT sees no other's profile. It reads the
 * commands of a {@link Fork} from standard input, and replies to each with one line.
 */
public final class Player {
    /** Marks a reply among whatever else the JVM prints. */
    static final String REPLY = "reply: ";

    enum Command {
        /** Starts the contender, and runs it for at most so many milliseconds. */
        WARM_UP,
        /** Runs for at least so many milliseconds. */
        TURN,
        /** Starts the contender, and times so many runs one by one. */
        FIRST_RUNS,
        /** Writes the digests of one more run to a file. It comes last, and so leaves no trace in the timed code. */
        DIGEST
    }

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    private final Workload workload;
    private final Contender contender;

    /** Every result is stored here, so that the JIT cannot drop the work. */
    private Object last;

    private final Consumer<Object> keep = result -> last = result;

    private Player(Workload workload, Contender contender) {
        this.workload = workload;
        this.contender = contender;
    }

    /** Takes the names of a workload and a contender. The first reply is the number of values in a run. */
    public static void main(String[] arguments) throws IOException {
        Workload workload = Workloads.named(arguments[0]);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Contender contender = workload.entrants.get(arguments[1]).make().get()) {
            Player player = new Player(workload, contender);
            long values = workload.values();
            // Otherwise the first collections of the timed runs would be moving the data.
            System.gc();
            System.out.println(REPLY + values);
            for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                String[] parts = line.split(" ", 2);
                System.out.println(REPLY + player.obey(Command.valueOf(parts[0]), parts[1]));
            }
        } catch (RuntimeException | Error e) {
            e.printStackTrace(System.out);
            System.exit(1);
        }
        System.exit(0);
    }

    private String obey(Command command, String argument) throws IOException {
        return switch (command) {
            case WARM_UP -> warmUp(Long.parseLong(argument) * 1_000_000);
            case TURN -> turn(Long.parseLong(argument) * 1_000_000);
            case FIRST_RUNS -> firstRuns(Integer.parseInt(argument));
            case DIGEST -> digest(Path.of(argument));
        };
    }

    /** Begins no run that would end too late if it took as long as the one before. */
    private String warmUp(long nanos) {
        contender.start();
        for (long spent = 0, latest = 0; spent + latest < nanos; spent += latest) {
            latest = timeOneRun();
        }
        return "";
    }

    private String turn(long nanos) {
        return measure(() -> {
                    long runs = 0;
                    long start = System.nanoTime();
                    do {
                        contender.run(keep);
                        runs++;
                    } while (System.nanoTime() - start < nanos);
                    return runs;
                })
                .text();
    }

    /** Replies with the time to start, the time of each run and the whole as a turn, with commas between the three. */
    private String firstRuns(int runs) {
        long before = System.nanoTime();
        contender.start();
        long start = System.nanoTime() - before;
        long[] nanos = new long[runs];
        Turn all = measure(() -> {
            for (int run = 0; run < runs; run++) {
                nanos[run] = timeOneRun();
            }
            return runs;
        });
        return start + "," + Arrays.stream(nanos).mapToObj(Long::toString).collect(Collectors.joining(" ")) + ","
                + all.text();
    }

    private String digest(Path file) throws IOException {
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
            out.writeObject(workload.digests(contender));
        }
        return "";
    }

    private long timeOneRun() {
        long start = System.nanoTime();
        contender.run(keep);
        return System.nanoTime() - start;
    }

    /** @param work returns how many runs it made */
    private Turn measure(LongSupplier work) {
        Contender.Batches batchesBefore = contender.batches();
        Map<Long, Long> bytesBefore = bytesByThread();
        long cpuBefore = system.getProcessCpuTime();
        long start = System.nanoTime();
        long runs = work.getAsLong();
        long nanos = System.nanoTime() - start;
        long cpuNanos = system.getProcessCpuTime() - cpuBefore;
        long bytes = bytesByThread().entrySet().stream()
                .mapToLong(thread -> Math.max(0, thread.getValue() - bytesBefore.getOrDefault(thread.getKey(), 0L)))
                .sum();
        Contender.Batches batches = contender.batches();
        return new Turn(
                runs,
                nanos,
                cpuNanos,
                bytes,
                batches.onDevices() - batchesBefore.onDevices(),
                batches.onJvm() - batchesBefore.onJvm());
    }

    private Map<Long, Long> bytesByThread() {
        Map<Long, Long> bytes = new HashMap<>();
        for (long id : threads.getAllThreadIds()) {
            bytes.put(id, threads.getThreadAllocatedBytes(id));
        }
        return bytes;
    }
}
