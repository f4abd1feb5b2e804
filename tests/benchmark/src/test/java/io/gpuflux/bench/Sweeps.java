package io.gpuflux.bench;

import io.gpuflux.bench.OnGpuflux.Setting;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.sparse.SparseMatrix;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One knob at a time, beside the defaults. */
final class Sweeps {
    private Sweeps() {}

    static List<Workload> all() {
        Tuning none = Tuning.defaults();
        Tuning gpu = none.withShape(Tuning.Shape.GPU);
        List<Setting> maps = new ArrayList<>(List.of(OnGpuflux.OPENCL));
        List<Setting> products = new ArrayList<>(maps);
        for (int width : new int[] {1, 4, 8, 16}) {
            maps.add(tuned(none.withVectorWidth(width)));
            products.add(tuned(none.withVectorWidth(width)));
        }
        for (Tuning.Counters counters : Tuning.Counters.values()) {
            maps.add(tuned(none.withCounters(counters)));
        }
        maps.addAll(List.of(tuned(none.withItemsPerWorkItem(16_384)), tuned(gpu), tuned(gpu.withGroupSize(64))));
        maps.addAll(batchSizes(Backend.OPENCL, 14, 16, 17, 18, 20, 22));
        for (Tuning.SpmvKernel kernel : Tuning.SpmvKernel.values()) {
            products.add(tuned(none.withSpmvKernel(kernel)));
        }
        for (int lanes : new int[] {2, 8}) {
            products.add(tuned(none.withSpmvKernel(Tuning.SpmvKernel.LANES).withLanesPerRow(lanes)));
        }
        Supplier<SparseMatrix> matrix =
                Matrices.all().getOrDefault("bcsstk33", Matrices.all().get("power-law"));
        return List.of(
                StreamWorkloads.scoreAndBins("sweep-score-bins", 0, Data.VALUES, Data.ARRAY_LENGTH)
                        .gpuflux(
                                StreamWorkloads.over(Data.ARRAY_LENGTH, StreamWorkloads.SCORE_AND_BINS),
                                maps.toArray(Setting[]::new)),
                StreamWorkloads.exponential("sweep-jvm", 0)
                        .gpuflux(
                                StreamWorkloads.over(Data.ARRAY_LENGTH, StreamWorkloads.EXPONENTIAL),
                                batchSizes(Backend.JVM, 14, 16, 17, 18, 20).toArray(Setting[]::new)),
                ItemWorkloads.records("sweep-records", 0)
                        .gpuflux(
                                ItemWorkloads::packed,
                                batchSizes(Backend.OPENCL, 12, 15, 16, 18).toArray(Setting[]::new)),
                SpmvWorkloads.product("sweep-spmv", 0, matrix)
                        .gpuflux(() -> SpmvWorkloads.pipeline(matrix.get()), products.toArray(Setting[]::new)));
    }

    private static List<Setting> batchSizes(Backend backend, int... powers) {
        return IntStream.of(powers)
                .mapToObj(power -> new Setting(
                        "batches of 2^" + power,
                        backend,
                        operators -> operators.batching(1 << power, Duration.ofMillis(1))))
                .toList();
    }

    private static Setting tuned(Tuning tuning) {
        return new Setting(tuning.toString(), Backend.OPENCL, operators -> operators.tuning(tuning));
    }
}
