package io.gpuflux.conformance.spmv;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Flux;

/** Ways to run the streams of these tests. */
final class Runs {
    /** A delay that no test outlasts, so that a batch leaves only when it must. */
    static final Duration NEVER = Duration.ofHours(1);

    private Runs() {}

    /** What a stream emitted, and what that cost. */
    record Run<T>(List<T> results, SchedulerStats before, SchedulerStats after) {
        long spent(ToLongFunction<SchedulerStats> counter) {
            return counter.applyAsLong(after) - counter.applyAsLong(before);
        }
    }

    static <T> Run<T> run(GpuScheduler scheduler, Flux<T> flux) {
        SchedulerStats before = scheduler.stats();
        return new Run<>(all(flux), before, scheduler.stats());
    }

    /** Returns all that a stream emits. StepVerifier would spin, and take a core from the kernels' compiler. */
    static <T> List<T> all(Flux<T> flux) {
        return flux.collectList().block(Duration.ofSeconds(90));
    }

    /** Returns a tuning for each kernel. None of their sources depends on the matrix. */
    static List<Tuning> everyKernel(Target target) {
        if (!target.isOpenCl()) {
            return List.of(target.tuning());
        }
        return List.of(
                byRows(target),
                target.tuning().withSpmvKernel(SpmvKernel.LANES).withLanesPerRow(4),
                target.tuning().withSpmvKernel(SpmvKernel.MERGE).withItemsPerWorkItem(16));
    }

    static Tuning byRows(Target target) {
        return target.tuning().withSpmvKernel(SpmvKernel.ROW);
    }

    /** Returns operators whose batches hold so many vectors of a length. */
    static GpuOperators inBatches(GpuScheduler scheduler, Tuning tuning, int vectors, int length) {
        return GpuOperators.on(scheduler).tuning(tuning).batching(vectors * Math.max(1, length), NEVER);
    }

    static void assertSameBits(Object label, List<double[]> actual, List<double[]> expected) {
        assertThat(actual.size()).as("vectors of %s", label).isEqualTo(expected.size());
        for (int i = 0; i < expected.size(); i++) {
            assertThat(Arrays.mismatch(actual.get(i), expected.get(i)))
                    .as("the first wrong row in vector %d of %s", i, label)
                    .isEqualTo(-1);
        }
    }
}
