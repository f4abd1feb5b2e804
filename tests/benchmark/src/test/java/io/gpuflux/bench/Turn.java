package io.gpuflux.bench;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * What a contender's whole process did during one turn.
 *
 * @param cpuNanos of all threads, the JIT's, the collector's and a driver's too. Linux counts it in steps of 10 ms
 * @param bytes allocated on the heap
 */
record Turn(long runs, long nanos, long cpuNanos, long bytes, long deviceBatches, long jvmBatches) {
    static Turn parse(String text) {
        long[] parts = Arrays.stream(text.split(" ")).mapToLong(Long::parseLong).toArray();
        return new Turn(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
    }

    /** Returns the share of gpuflux's batches that ran on OpenCL, and not on the JVM. */
    static OptionalDouble deviceShare(List<Turn> turns) {
        long onDevices = turns.stream().mapToLong(Turn::deviceBatches).sum();
        long all = onDevices + turns.stream().mapToLong(Turn::jvmBatches).sum();
        return all == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) onDevices / all);
    }

    String text() {
        return LongStream.of(runs, nanos, cpuNanos, bytes, deviceBatches, jvmBatches)
                .mapToObj(Long::toString)
                .collect(Collectors.joining(" "));
    }
}
