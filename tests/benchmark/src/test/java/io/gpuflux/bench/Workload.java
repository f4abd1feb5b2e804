package io.gpuflux.bench;

import io.gpuflux.bench.Entrant.Role;
import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.bench.OnGpuflux.Setting;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Some work, and all who compete at it. Data is made only with a contender. */
final class Workload {
    /** A peer uses every core unless its label says otherwise. */
    static final String LOOP = "Java loop";

    static final String LOOP_ON_ONE_THREAD = "Java loop, one thread";
    static final String LOOP_IN_MAP = "Java loop in map, one thread";

    final String name;
    final Map<String, Entrant> entrants = new LinkedHashMap<>();
    private final LongSupplier values;
    private final Function<Object, double[]> digest;
    private final double tolerance;

    /**
     * @param values how many values, or matrix entries, one run takes
     * @param digest turns any contender's result into a few numbers; null where nothing is computed
     * @param tolerance by how much those may differ, relative to their size
     */
    Workload(String name, LongSupplier values, Function<Object, double[]> digest, double tolerance) {
        this.name = name;
        this.values = values;
        this.digest = digest;
        this.tolerance = tolerance;
    }

    Workload add(Entrant entrant) {
        entrants.put(entrant.label(), entrant);
        return this;
    }

    Workload baseline(String label, Supplier<Contender> make) {
        return add(new Entrant(label, Role.BASELINE, make));
    }

    /** Adds a peer that runs only when it is asked for. */
    Workload extra(String label, Supplier<Contender> make) {
        return add(Entrant.peer(label, make).onRequest());
    }

    /** Adds the default scheduler in each set-up, and each back end alone for those who ask. */
    Workload gpuflux(Supplier<Job> job) {
        return gpuflux(job, OnGpuflux.DEFAULTS)
                .add(OnGpuflux.ONLY_OPENCL.entrant(job).onRequest())
                .add(OnGpuflux.ONLY_JVM.entrant(job).onRequest());
    }

    Workload gpuflux(Supplier<Job> job, List<Setting> settings) {
        settings.forEach(setting -> add(setting.entrant(job)));
        return this;
    }

    long values() {
        return values.getAsLong();
    }

    /** Runs a contender once, and returns the digest of each result, in order. */
    double[][] digests(Contender contender) {
        if (digest == null) {
            return new double[][] {{}};
        }
        Map<Integer, double[]> digests = Collections.synchronizedMap(new TreeMap<>());
        contender.run(result -> {
            if (result instanceof Contender.Numbered numbered) {
                digests.put(numbered.index(), digest.apply(numbered.result()));
            } else {
                digests.put(digests.size(), digest.apply(result));
            }
        });
        return digests.values().toArray(double[][]::new);
    }

    /** Throws unless a contender's digests match the first baseline's. */
    void verify(double[][] actual, double[][] expected) {
        if (actual.length != expected.length || actual.length == 0) {
            throw new IllegalStateException("it gave " + actual.length + " results, not " + expected.length);
        }
        for (int result = 0; result < actual.length; result++) {
            verify(result, actual[result], expected[result]);
        }
    }

    private void verify(int result, double[] actual, double[] expected) {
        String prefix = "the digest of result " + result + " has ";
        if (actual.length != expected.length) {
            throw new IllegalStateException(prefix + actual.length + " numbers, not " + expected.length);
        }
        for (int i = 0; i < actual.length; i++) {
            if (!(Math.abs(actual[i] - expected[i]) <= tolerance * Math.abs(expected[i]))) {
                throw new IllegalStateException(prefix + actual[i] + " at " + i + ", not " + expected[i]);
            }
        }
    }
}
