package io.gpuflux.bench;

import io.gpuflux.bench.OnGpuflux.Setting;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.sparse.SparseMatrix;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One knob at a time on OpenCL, beside the defaults. */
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
        for (int power : new int[] {14, 16, 18, 20, 22}) {
            maps.add(new Setting(
                    "batches of 2^" + power,
                    Backend.OPENCL,
                    operators -> operators.batching(1 << power, Duration.ofMillis(1))));
        }
        for (Tuning.SpmvKernel kernel : Tuning.SpmvKernel.values()) {
            products.add(tuned(none.withSpmvKernel(kernel)));
        }
        Supplier<SparseMatrix> matrix =
                Matrices.all().getOrDefault("bcsstk33", Matrices.all().get("power-law"));
        return List.of(
                StreamWorkloads.scoreAndBins("sweep-score-bins", 0, Data.VALUES, Data.ARRAY_LENGTH)
                        .gpuflux(
                                StreamWorkloads.over(Data.ARRAY_LENGTH, StreamWorkloads.SCORE_AND_BINS),
                                maps.toArray(Setting[]::new)),
                SpmvWorkloads.product("sweep-spmv", 0, matrix)
                        .gpuflux(() -> SpmvWorkloads.pipeline(matrix.get()), products.toArray(Setting[]::new)));
    }

    private static Setting tuned(Tuning tuning) {
        return new Setting(tuning.toString(), Backend.OPENCL, operators -> operators.tuning(tuning));
    }
}
