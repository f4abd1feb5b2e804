package io.gpuflux.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The one JMH benchmark. Each contender gets a JVM of its own, so that none sees another's profile. */
@State(Scope.Benchmark)
public class Race {
    @Param("")
    public String workload;

    @Param("")
    public String contender;

    /** Where the contender's note goes, since JMH brings only numbers back from a fork. */
    @Param("")
    public String noteFile;

    private Contender running;
    private Object last;
    private final Consumer<Object> keep = result -> last = result;

    @Setup
    public void setUp() {
        running = Workloads.named(workload).entrants.get(contender).setUp().get();
    }

    @Benchmark
    public Object run() {
        running.run(keep);
        return last;
    }

    /** Checks the results afterwards, so that the reference and the digests leave no trace in the measured code. */
    @TearDown
    public void verify() throws IOException {
        try (Contender done = running) {
            Files.writeString(Path.of(noteFile), done.note());
            Workloads.named(workload).verify(contender, done);
        }
    }
}
