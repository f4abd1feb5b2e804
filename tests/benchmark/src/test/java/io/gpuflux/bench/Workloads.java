package io.gpuflux.bench;

import java.util.List;
import java.util.stream.Stream;

/** Every workload, in the order of the report. */
final class Workloads {
    private Workloads() {}

    static List<Workload> all() {
        return Stream.of(
                        StreamWorkloads.headline(),
                        List.of(StreamWorkloads.oneBin()),
                        SpmvWorkloads.all(),
                        StreamWorkloads.smallArrays(),
                        StreamWorkloads.lengths(),
                        StreamWorkloads.sizes(),
                        Limits.all(),
                        Sweeps.all())
                .flatMap(List::stream)
                .toList();
    }

    static Workload named(String name) {
        return all().stream()
                .filter(workload -> workload.name.equals(name))
                .findFirst()
                .orElseThrow();
    }
}
