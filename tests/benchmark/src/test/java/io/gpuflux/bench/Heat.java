package io.gpuflux.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Contenders at one workload, each in a new JVM, that have the machine in turn. A shared host's speed drifts from second
 * to second, and contenders whose turns alternate meet the same drift. One that fails is reported and left out.
 */
final class Heat implements AutoCloseable {
    static final List<String> HEAP = List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC");

    /** An entrant on one build of the library. */
    record Starter(String label, Entrant entrant, Launcher launcher) {}

    interface Step {
        void take(Starter starter, Fork fork) throws IOException, InterruptedException;
    }

    private final Workload workload;
    private final Starter reference;
    private final Map<Starter, Fork> forks = new LinkedHashMap<>();
    private double[][] expected;

    /** The first starter gives the results that the others must match. */
    Heat(Workload workload, List<Starter> starters) throws IOException {
        this.workload = workload;
        this.reference = starters.get(0);
        for (Starter starter : starters) {
            Entrant entrant = starter.entrant;
            forks.put(
                    starter,
                    new Fork(starter.launcher.java(
                            entrant.setUp(), HEAP, Player.class, workload.name, entrant.label())));
        }
    }

    /** Gives each contender one turn. */
    void round(Step step) throws InterruptedException {
        for (Starter starter : new ArrayList<>(forks.keySet())) {
            try {
                step.take(starter, forks.get(starter));
            } catch (IOException | IllegalStateException e) {
                System.err.println(workload.name + ", " + starter.label + " FAILED: " + e.getMessage());
                forks.remove(starter).close();
            }
        }
    }

    /** Checks the results, and returns those who came through. */
    List<Starter> finish() throws InterruptedException {
        round((starter, fork) -> {
            double[][] digests = fork.finish();
            if (starter.equals(reference)) {
                expected = digests;
            } else if (expected == null) {
                throw new IllegalStateException("there are no results to check it against");
            }
            workload.verify(digests, expected);
        });
        return List.copyOf(forks.keySet());
    }

    @Override
    public void close() {
        forks.values().forEach(Fork::close);
    }
}
