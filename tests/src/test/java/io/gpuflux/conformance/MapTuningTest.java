package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.GpuOperators;
import io.gpuflux.LongOperators;
import io.gpuflux.function.LongIndexedMap;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.Target;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** No tuning changes what a map gives. */
@ExtendWith(Invariants.class)
class MapTuningTest {
    @Tag("oclgrind")
    @ParameterizedTest
    @CsvSource({
        "CPU_SHAPE, 1, 4, 1",
        "CPU_SHAPE, 2, 1, 7",
        "CPU_SHAPE, 4, 16, 100",
        "CPU_SHAPE, 8, 2, 8",
        "GPU_SHAPE, 1, 1, 3",
        "GPU_SHAPE, 4, 8, 1",
        "GPU_SHAPE, 16, 2, 50"
    })
    void everyWidthAndGroupSizeGivesJavasResults(Target target, int width, int groupSize, int items) {
        Tuning tuning =
                target.tuning().withVectorWidth(width).withGroupSize(groupSize).withItemsPerWorkItem(items);
        LongOperators gpu =
                target.operators().batching(300, PATIENT).tuning(tuning).longs();
        int[] divisors = {3, -1, 7};
        LongIndexedMap divide = (x, i) -> divisors[i % 3] * (long) i + 1000 / x;
        Function<Flux<long[]>, Flux<long[]>> chain = gpu.fusedMapIndexed(divide).andThen(gpu.filter(x -> (x & 1) == 0));
        for (List<Integer> lengths :
                List.of(List.of(0, 1, 15, 17, 700, 2), List.of(19, 19, 19), List.of(width, width, width))) {
            List<long[]> arrays = lengths.stream()
                    .map(length -> new Random(length).longs(length, 1, 50).toArray())
                    .toList();

            expectArrays(
                    Flux.fromIterable(arrays).transform(chain),
                    arrays.stream()
                            .map(array -> IntStream.range(0, array.length)
                                    .mapToObj(i -> divide.apply(array[i], i))
                                    .filter(x -> (x & 1) == 0)
                                    .toList())
                            .toList());
        }
        Flux<long[]> failing = Flux.just(new long[] {1, 2, 3, 4, 0}).transform(chain);

        StepVerifier.create(failing).verifyError(ArithmeticException.class);
        assertThat(GpuOperators.explain(failing)
                        .segments()
                        .get(0)
                        .kernels()
                        .get(0)
                        .tuning())
                .isEqualTo(tuning);
    }

    @Test
    @NoLaunch
    void aTuningThatTheDeviceCannotRunIsRefusedWithItsLimit() {
        Flux<double[]> flux = Flux.just(new double[1])
                .transform(scale(
                        Target.GPU_SHAPE.operators().tuning(Tuning.defaults().withGroupSize(1 << 24)), 2));
        Consumer<Throwable> namesTheLimit = error ->
                assertThat(error).isInstanceOf(IllegalArgumentException.class).hasMessageContaining("the largest that");

        StepVerifier.create(flux).verifyErrorSatisfies(namesTheLimit);
        StepVerifier.create(GpuOperators.warmUp(flux)).verifyErrorSatisfies(namesTheLimit);
        assertThatThrownBy(() -> GpuOperators.explain(flux)).satisfies(namesTheLimit);
    }

    @Test
    void theJvmIgnoresATuning() {
        GpuOperators gpu = Target.JVM.operators().tuning(Tuning.defaults().withGroupSize(1 << 24));

        expectArrays(Flux.just(new double[] {1}).transform(scale(gpu, 2)), List.of(List.of(1.5)));
    }
}
