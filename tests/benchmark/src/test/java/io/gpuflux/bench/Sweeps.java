package io.gpuflux.bench;

import static io.gpuflux.bench.StreamWorkloads.ARRAYS;

import io.gpuflux.bench.OnGpuflux.Setting;
import io.gpuflux.scheduler.Tuning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One knob at a time, beside the defaults. */
final class Sweeps {
    private Sweeps() {}

    static List<Workload> all() {
        Tuning none = Tuning.defaults();
        Tuning gpu = none.withShape(Tuning.Shape.GPU);
        List<Setting> maps = new ArrayList<>(List.of(OnGpuflux.ONLY_OPENCL));
        List<Setting> products = new ArrayList<>(maps);
        for (int width : new int[] {1, 4, 8, 16}) {
            maps.add(tuned(none.withVectorWidth(width)));
            products.add(tuned(none.withVectorWidth(width)));
        }
        for (Tuning.Counters counters : Tuning.Counters.values()) {
            maps.add(tuned(none.withCounters(counters)));
        }
        maps.addAll(List.of(tuned(none.withItemsPerWorkItem(16_384)), tuned(gpu), tuned(gpu.withGroupSize(64))));
        maps.addAll(batchSizes(OnGpuflux.ONLY_OPENCL, 14, 16, 17, 18, 20, 22));
        for (Tuning.SpmvKernel kernel : Tuning.SpmvKernel.values()) {
            products.add(tuned(none.withSpmvKernel(kernel)));
        }
        for (int lanes : new int[] {2, 8}) {
            products.add(tuned(none.withSpmvKernel(Tuning.SpmvKernel.LANES).withLanesPerRow(lanes)));
        }
        return List.of(
                StreamWorkloads.scoreAndBins("sweep-score-bins", ARRAYS)
                        .gpuflux(StreamWorkloads.over(ARRAYS, StreamWorkloads.SCORE_AND_BINS), maps),
                StreamWorkloads.exponential("sweep-jvm")
                        .gpuflux(
                                StreamWorkloads.over(ARRAYS, StreamWorkloads.EXPONENTIAL),
                                batchSizes(OnGpuflux.PLAIN, 14, 16, 17, 18, 20)),
                ItemWorkloads.records("sweep-records")
                        .gpuflux(ItemWorkloads::packed, batchSizes(OnGpuflux.ONLY_OPENCL, 12, 15, 16, 18)),
                SpmvWorkloads.product("sweep-spmv", Matrices.typical())
                        .gpuflux(SpmvWorkloads.job(Matrices.typical()), products));
    }

    private static List<Setting> batchSizes(Setting setting, int... powers) {
        return IntStream.of(powers)
                .mapToObj(power -> setting.with(
                        "batches of 2^" + power, operators -> operators.batching(1 << power, Duration.ofMillis(1))))
                .toList();
    }

    private static Setting tuned(Tuning tuning) {
        return OnGpuflux.ONLY_OPENCL.with(tuning.toString(), operators -> operators.tuning(tuning));
    }
}
