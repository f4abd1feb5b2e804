package io.gpuflux.bench;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The one JMH benchmark. Each contender gets a JVM of its own, so that none sees another's profile. */
@State(Scope.Benchmark)
public class Race {
    private static final long SECOND = 1_000_000_000;

    /** The JIT is quiet once it has compiled for less than this in each of a few seconds in a row. */
    private static final int QUIET_MILLIS = 100;

    private static final int QUIET_SECONDS = 2;

    @Param("")
    public String workload;

    @Param("")
    public String contender;

    /** Where the contender's note goes, since JMH brings only numbers back from a fork. */
    @Param("")
    public String noteFile;

    @Param("0")
    public int mostWarmUpSeconds;

    /** The address of the {@link Turns}. */
    @Param("")
    public String turns;

    private Turns.Player player;
    private Contender running;
    private Object last;
    private final Consumer<Object> keep = result -> last = result;

    @Setup
    public void setUp() throws IOException {
        player = new Turns.Player(Path.of(turns));
        running = Workloads.named(workload).entrants.get(contender).setUp().get();
        warmUp();
    }

    /** Runs until the JIT falls quiet. That takes a plain loop a second, but code that runs once a batch far longer. */
    private void warmUp() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        long deadline = System.nanoTime() + mostWarmUpSeconds * SECOND;
        for (int quiet = 0; quiet < QUIET_SECONDS && System.nanoTime() - deadline < 0; ) {
            long compiling = jit.getTotalCompilationTime();
            for (long start = System.nanoTime(); System.nanoTime() - start < SECOND; ) {
                running.run(keep);
            }
            quiet = jit.getTotalCompilationTime() - compiling < QUIET_MILLIS ? quiet + 1 : 0;
        }
    }

    @Setup(Level.Iteration)
    public void awaitTurn() throws IOException {
        player.next();
    }

    @Benchmark
    public Object run() {
        running.run(keep);
        return last;
    }

    /** Checks the results afterwards, so that the reference and the digests leave no trace in the measured code. */
    @TearDown
    public void verify() throws IOException {
        player.next();
        try (Contender done = running) {
            Files.writeString(Path.of(noteFile), done.note());
            Workloads.named(workload).verify(contender, done);
        }
    }
}
