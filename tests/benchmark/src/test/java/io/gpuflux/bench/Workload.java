package io.gpuflux.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Some work, and all who compete at it. Data is made only when a contender is set up. */
final class Workload {
    /** What a contender is compared with. */
    enum Role {
        /** Ratios are against the fastest of these. The first gives the results that all must match. */
        BASELINE,
        PEER,
        GPUFLUX
    }

    record Entrant(Role role, Supplier<Contender> setUp) {}

    final String name;
    final double target;
    final Map<String, Entrant> entrants = new LinkedHashMap<>();
    private final LongSupplier values;
    private final Function<Object, double[]> digest;
    private final double tolerance;

    /**
     * @param target the ratio that the default scheduler should reach, or 0
     * @param values how many values, or matrix entries, one run takes
     * @param digest turns any contender's result into a few numbers; null where nothing is computed
     * @param tolerance by how much those may differ, relative to their size
     */
    Workload(String name, double target, LongSupplier values, Function<Object, double[]> digest, double tolerance) {
        this.name = name;
        this.target = target;
        this.values = values;
        this.digest = digest;
        this.tolerance = tolerance;
    }

    Workload baseline(String label, Supplier<Contender> setUp) {
        return add(label, Role.BASELINE, setUp);
    }

    Workload peer(String label, Supplier<Contender> setUp) {
        return add(label, Role.PEER, setUp);
    }

    Workload gpuflux(String label, Supplier<Contender> setUp) {
        return add(label, Role.GPUFLUX, setUp);
    }

    /** Adds a pipeline on each of the named schedulers of {@link OnGpuflux}. */
    Workload gpuflux(Supplier<OnGpuflux.Pipeline> pipeline, OnGpuflux.Setting... settings) {
        for (OnGpuflux.Setting setting : settings) {
            gpuflux(setting.label(), () -> new OnGpuflux(setting, pipeline.get()));
        }
        return this;
    }

    long values() {
        return values.getAsLong();
    }

    /** Throws unless a contender computes what the first baseline does. */
    void verify(String label, Contender contender) {
        if (digest == null) {
            return;
        }
        List<double[]> actual = digests(contender);
        List<double[]> expected;
        try (Contender reference = entrants.values().iterator().next().setUp().get()) {
            expected = digests(reference);
        }
        if (actual.size() != expected.size() || actual.isEmpty()) {
            throw new IllegalStateException(label + " gave " + actual.size() + " results, not " + expected.size());
        }
        for (int result = 0; result < actual.size(); result++) {
            if (!matches(actual.get(result), expected.get(result))) {
                throw new IllegalStateException(label + " gave " + Arrays.toString(actual.get(result)) + " in " + name
                        + ", not " + Arrays.toString(expected.get(result)));
            }
        }
    }

    private boolean matches(double[] actual, double[] expected) {
        boolean same = actual.length == expected.length;
        for (int i = 0; same && i < actual.length; i++) {
            same = Math.abs(actual[i] - expected[i]) <= tolerance * Math.abs(expected[i]);
        }
        return same;
    }

    private List<double[]> digests(Contender contender) {
        List<double[]> digests = new ArrayList<>();
        contender.run(result -> digests.add(digest.apply(result)));
        return digests;
    }

    private Workload add(String label, Role role, Supplier<Contender> setUp) {
        entrants.put(label, new Entrant(role, setUp));
        return this;
    }
}
