package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.Columns;
import io.gpuflux.GpuOperator;
import io.gpuflux.IntOperators;
import io.gpuflux.function.IntMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;

/** The results of all earlier elements come first, the failing one contributes nothing, and the error is Java's. */
class ElementFailuresTest {
    private static final RuntimeException BROKEN = new IllegalStateException("broken");
    private static final IntMap DIVIDE = x -> 840 / (7 - x);
    private static final List<Integer> ZERO_TO_SIX =
            IntStream.range(0, 7).map(DIVIDE::apply).boxed().toList();
    private static final Bins BINS = Bins.even(0, 1000, 10);

    @OnEveryTarget
    void upstreamFailsAfterTheOpenBatch(Target target) {
        IntOperators gpu = target.operators().batching(5, PATIENT).ints();
        Flux<Integer> source = Flux.range(0, 7).concatWith(Flux.error(BROKEN));

        expectSevenThenBroken(source.transform(gpu.mapItems(i -> i, DIVIDE, (item, result) -> result)));
        expectSevenThenBroken(
                source.map(i -> new int[] {i}).transform(gpu.fusedMap(DIVIDE)).map(array -> array[0]));
    }

    @OnEveryTarget
    void anExtractorFailsAfterEarlierItems(Target target) {
        IntOperators gpu = target.operators().batching(5, PATIENT).ints();
        Flux<Integer> source = Flux.range(0, 10);

        expectSevenThenBroken(
                source.transform(gpu.mapItems(ElementFailuresTest::notSeven, DIVIDE, (item, result) -> result)));
        expectSevenThenBroken(source.transform(gpu.pack(ElementFailuresTest::notSeven))
                .transform(gpu.fusedMap(DIVIDE))
                .transform(gpu.unpack()));
        StepVerifier.create(source.transform(gpu.packColumns(i -> i, ElementFailuresTest::notSeven))
                        .map(Columns::size))
                .expectNext(5, 2)
                .verifyErrorMatches(BROKEN::equals);
    }

    @OnEveryTarget
    void aCombinerFailsAfterEarlierItems(Target target) {
        IntOperators gpu = target.operators().batching(5, PATIENT).ints();
        Flux<Integer> source = Flux.range(0, 10);

        expectSevenThenBroken(
                source.transform(gpu.mapItems(i -> i % 7, DIVIDE, (item, result) -> notSeven(item) - item + result)));
        StepVerifier.create(
                        source.transform(gpu.mapItems(i -> i % 7, DIVIDE, (item, result) -> item == 7 ? null : result)))
                .expectNextSequence(ZERO_TO_SIX)
                .verifyError(NullPointerException.class);
    }

    @OnEveryTarget
    void anErrorThatReactorWouldRethrowStillEndsTheStream(Target target) {
        IntOperators gpu = target.operators().batching(5, PATIENT).ints();
        ToIntFunction<Integer> fatal = i -> {
            if (i == 7) {
                throw new NoClassDefFoundError("gone");
            }
            return i;
        };

        StepVerifier.create(Flux.range(0, 10).transform(gpu.mapItems(fatal, DIVIDE, (item, result) -> result)))
                .expectNextSequence(ZERO_TO_SIX)
                .verifyErrorSatisfies(error -> assertThat(error).hasCauseInstanceOf(NoClassDefFoundError.class));
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void aLambdaFailsAfterEarlierItems(Target target) {
        for (int batch : new int[] {1, 5, 7, 100}) {
            IntOperators gpu = target.operators().batching(batch, PATIENT).ints();
            Flux<Integer> source = Flux.range(0, 10);

            for (Flux<Integer> divided : List.of(
                    source.transform(gpu.<Integer, Integer>mapItems(i -> i, DIVIDE, (item, result) -> result)),
                    source.transform(gpu.pack(i -> i))
                            .transform(gpu.fusedMap(DIVIDE))
                            .transform(gpu.unpack()))) {
                StepVerifier.create(divided)
                        .expectNextSequence(ZERO_TO_SIX)
                        .verifyErrorSatisfies(ElementFailuresTest::isJavasDivisionByZero);
            }
        }
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void aLambdaFailsAfterEarlierArrays(Target target) {
        GpuOperator<int[], int[]> divide =
                target.operators().batching(40, PATIENT).ints().fusedMap(DIVIDE);
        for (int[] failing : failingArrays()) {
            StepVerifier.create(around(failing).transform(divide).map(Pipelines::boxed))
                    .expectNext(List.of(120, 140), List.of(), List.of(168))
                    .verifyErrorSatisfies(ElementFailuresTest::isJavasDivisionByZero);
        }
    }

    @OnEveryTarget
    void theFailingArrayAddsNothingToAnOpenWindow(Target target) {
        IntOperators gpu = target.operators().batching(40, PATIENT).ints();
        for (int[] failing : failingArrays()) {
            Flux<int[]> divided = around(failing).transform(gpu.fusedMap(DIVIDE));

            StepVerifier.create(divided.transform(gpu.histogram(BINS, Window.count(1_000_000))))
                    .assertNext(window -> assertThat(window.value().sum()).isEqualTo(120 + 140 + 168))
                    .verifyError(ArithmeticException.class);
            StepVerifier.create(divided.transform(gpu.histogram(BINS, Window.count(2)))
                            .map(window -> window.value().total()))
                    .expectNext(2L, 1L)
                    .verifyError(ArithmeticException.class);
            StepVerifier.create(divided.transform(gpu.histogram(BINS))).verifyError(ArithmeticException.class);
        }
    }

    @OnEveryTarget
    void theFailingItemAddsNothingToAnOpenWindow(Target target) {
        IntOperators gpu = target.operators().batching(5, PATIENT).ints();

        StepVerifier.create(Flux.range(0, 10)
                        .transform(gpu.pack(i -> i))
                        .transform(gpu.fusedMap(DIVIDE))
                        .transform(gpu.histogram(BINS, Window.count(4)))
                        .map(window -> window.value().total()))
                .expectNext(4L, 3L)
                .verifyError(ArithmeticException.class);
    }

    @OnEveryTarget
    void afterPackWithALengthOnlyWholeArraysCome(Target target) {
        IntOperators gpu = target.operators().ints();

        StepVerifier.create(Flux.range(0, 10)
                        .transform(gpu.pack(i -> i, 5))
                        .transform(gpu.fusedMap(DIVIDE))
                        .map(Pipelines::boxed))
                .assertNext(array -> assertThat(array).isEqualTo(ZERO_TO_SIX.subList(0, 5)))
                .verifyError(ArithmeticException.class);
    }

    @OnEveryTarget
    void theErrorWaitsForEarlierResultsToBeRequestedAndStopsUpstream(Target target) {
        TestPublisher<int[]> source = TestPublisher.create();

        StepVerifier.create(
                        source.flux()
                                .transform(target.operators()
                                        .batching(3, PATIENT)
                                        .ints()
                                        .fusedMap(DIVIDE)),
                        0)
                .then(() -> source.next(new int[] {1}).next(new int[] {2}).next(new int[] {7}))
                .thenRequest(1)
                .expectNextCount(1)
                .thenRequest(1)
                .expectNextCount(1)
                .verifyError(ArithmeticException.class);

        source.assertCancelled();
    }

    @OnEveryTarget
    void anEarlierElementsFailureComesBeforeUpstreams(Target target) {
        StepVerifier.create(Flux.just(new int[] {7})
                        .concatWith(Flux.error(BROKEN))
                        .transform(
                                target.operators().batching(5, PATIENT).ints().fusedMap(DIVIDE)))
                .verifyError(ArithmeticException.class);
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void onlyWhatJavaWouldReachFails(Target target) {
        IntOperators gpu = target.operators().batching(40, PATIENT).ints();
        long onJvm = target.scheduler().stats().jvmBatches();

        // Dropped by the filter, not looked up, and looked up; the padding of the last vector would fail too.
        expectArrays(lookUpAndDivide(gpu, 99, -5, 1, 99), List.of(List.of(70, 168)));

        assertThat(target.scheduler().stats().jvmBatches() - onJvm).isEqualTo(target.isOpenCl() ? 0 : 1);
    }

    @OnEveryTarget
    void theEarlierOperatorsFailureWinsAsItWouldUnfused(Target target) {
        IntOperators gpu = target.operators().batching(40, PATIENT).ints();
        for (int length : new int[] {2, 3000}) {
            int[] values = new int[length];
            values[0] = 2;
            values[length - 1] = 3;

            StepVerifier.create(lookUpAndDivide(gpu, values))
                    .verifyErrorSatisfies(error -> assertThat(error)
                            .isInstanceOf(ArrayIndexOutOfBoundsException.class)
                            .hasMessage("Index 3 out of bounds for length 3"));
        }
    }

    private static Flux<int[]> lookUpAndDivide(IntOperators gpu, int... values) {
        int[] table = {1, 2, 7};
        return Flux.just(values)
                .transform(gpu.filter(x -> x != 99))
                .transform(gpu.fusedMap(x -> x < 0 ? x : table[x]))
                .transform(gpu.fusedMap(DIVIDE));
    }

    /** Arrays that share a batch or are sliced, and that fail at their start, in their middle or at their end. */
    private static List<int[]> failingArrays() {
        List<int[]> arrays = new ArrayList<>();
        for (int length : new int[] {1, 17, 130}) {
            for (int at : new int[] {0, length / 2, length - 1}) {
                int[] array = new int[length];
                array[at] = 7;
                arrays.add(array);
            }
        }
        return arrays;
    }

    private static Flux<int[]> around(int[] failing) {
        return Flux.just(new int[] {0, 1}, new int[0], new int[] {2}, failing, new int[] {3}, new int[100]);
    }

    private static int notSeven(int item) {
        if (item == 7) {
            throw BROKEN;
        }
        return item;
    }

    private static void expectSevenThenBroken(Flux<Integer> flux) {
        StepVerifier.create(flux).expectNextSequence(ZERO_TO_SIX).verifyErrorMatches(BROKEN::equals);
    }

    private static void isJavasDivisionByZero(Throwable error) {
        assertThat(error).isInstanceOf(ArithmeticException.class).hasMessage("/ by zero");
        assertThat(error.getStackTrace()[0].getFileName()).isEqualTo("ElementFailuresTest.java");
    }
}
