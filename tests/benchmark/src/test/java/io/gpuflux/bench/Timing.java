package io.gpuflux.bench;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;

/**
 * What one contender measured. Figures are for each value, and the medians of its turns.
 *
 * @param values how many one run takes
 */
record Timing(String label, Entrant.Role role, long values, List<Turn> turns) {
    double nanos() {
        return median(forEachValue(Turn::nanos));
    }

    double cpuNanos() {
        return median(forEachValue(Turn::cpuNanos));
    }

    double bytes() {
        return median(forEachValue(Turn::bytes));
    }

    /** Returns the slowest turn over the fastest, less 1. */
    double spread() {
        var nanos = forEachValue(Turn::nanos).summaryStatistics();
        return nanos.getMax() / nanos.getMin() - 1;
    }

    static double median(DoubleStream numbers) {
        double[] sorted = numbers.toArray();
        Arrays.sort(sorted);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private DoubleStream forEachValue(ToLongFunction<Turn> total) {
        return turns.stream().mapToDouble(turn -> (double) total.applyAsLong(turn) / turn.runs() / values);
    }
}
