package io.gpuflux.bench;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Every workload, in the order of the report. */
final class Workloads {
    private Workloads() {}

    static List<Workload> all() {
        return lazily().toList();
    }

    static Workload named(String name) {
        return lazily().filter(workload -> workload.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A contender's JVM then loads little that it does not need, and another build may lack what {@link Limits} uses. */
    private static Stream<Workload> lazily() {
        return Stream.<Supplier<List<Workload>>>of(
                        () -> StreamWorkloads.headline(),
                        () -> SpmvWorkloads.all(),
                        () -> List.of(ServiceLevels.workload()),
                        () -> ItemWorkloads.all(),
                        () -> FrameWorkloads.all(),
                        () -> ScoringWorkloads.all(),
                        () -> StreamWorkloads.cliffs(),
                        () -> StreamWorkloads.smallArrays(),
                        () -> StreamWorkloads.lengths(),
                        () -> StreamWorkloads.sizes(),
                        () -> Sweeps.all(),
                        () -> Limits.all())
                .flatMap(family -> family.get().stream());
    }
}
