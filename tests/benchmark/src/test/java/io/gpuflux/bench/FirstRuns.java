package io.gpuflux.bench;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * One contender's first runs in each of several new JVMs. Times are in milliseconds, and the medians of the JVMs.
 *
 * <p>No clock runs while the JVM starts or the data is made. The runs follow each other with no pause, and hold all
 * else: loading classes, translating lambdas, assembling the pipeline, starting threads and compiling. {@link
 * Contender#start}, which makes gpuflux's scheduler, comes just before them and is timed apart.
 */
record FirstRuns(String label, List<Jvm> jvms) {
    static final int RUNS = 5;

    /** @param all the runs together */
    record Jvm(long startNanos, long[] runNanos, Turn all) {}

    double start() {
        return medianMillis(Jvm::startNanos);
    }

    double run(int index) {
        return medianMillis(jvm -> jvm.runNanos[index]);
    }

    double medianRun() {
        return medianMillis(jvm -> Timing.median(Arrays.stream(jvm.runNanos).asDoubleStream()));
    }

    double total() {
        return medianMillis(jvm -> jvm.all.nanos());
    }

    double totalWithStart() {
        return medianMillis(jvm -> jvm.startNanos + jvm.all.nanos());
    }

    double cpu() {
        return medianMillis(jvm -> jvm.all.cpuNanos());
    }

    List<Turn> turns() {
        return jvms.stream().map(Jvm::all).toList();
    }

    private double medianMillis(ToDoubleFunction<Jvm> nanos) {
        return Timing.median(jvms.stream().mapToDouble(nanos)) / 1e6;
    }
}
