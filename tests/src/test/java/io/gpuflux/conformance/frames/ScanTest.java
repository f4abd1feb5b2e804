package io.gpuflux.conformance.frames;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.DoubleOperators;
import io.gpuflux.FloatOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** A state for each channel, with Java's bits, however the frames are batched. */
class ScanTest {
    private static final Duration PATIENT = Duration.ofDays(1);

    /** It has a field of every size, and its output shows each of them. */
    record Mixed(float mean, double variance, long hash, int count, boolean odd, byte wraps) {
        static final Mixed START = new Mixed(0.5f, 1, 7, 0, false, (byte) 120);

        Mixed next(float x) {
            float step = x - mean;
            return new Mixed(
                    mean + step / 8, 0.9 * variance + 0.1 * step * step, hash * 31 + (long) x, count + 1, !odd, (byte)
                            (wraps + 3));
        }

        float output() {
            return (float) (mean / Math.sqrt(variance)) + (hash & 255) + (odd ? count : wraps);
        }
    }

    record Total(double sum) {}

    record Latest(int value, int before) {}

    record Boxed(Double sum) {}

    @Tag("oclgrind")
    @OnEveryTarget
    void framesOfAnyLengthInBatchesOfAnySize(Target target) {
        Random random = new Random(1);
        for (int length : new int[] {0, 1, 3, 16, 37, 600}) {
            float[] gain = frame(random, length);
            List<float[]> frames =
                    Stream.generate(() -> frame(random, length)).limit(9).toList();
            Mixed[] states = new Mixed[length];
            Arrays.fill(states, Mixed.START);
            List<float[]> expected = new ArrayList<>();
            for (float[] frame : frames) {
                float[] outputs = new float[length];
                for (int i = 0; i < length; i++) {
                    states[i] = states[i].next(frame[i] * gain[i]);
                    outputs[i] = states[i].output() - i;
                }
                expected.add(outputs);
            }
            // Frames that are sliced, alone in their batches, a few to a batch, and all in one.
            for (int batch : new int[] {length / 3 + 1, length + 1, 4 * length + 1, 1 << 20}) {
                FloatOperators gpu = target.operators().batching(batch, PATIENT).floats();
                Flux<float[]> outputs = Flux.fromIterable(frames)
                        .transform(gpu.fusedMapIndexed((x, i) -> x * gain[i]))
                        .transform(gpu.fusedScan(Mixed.START, Mixed::next, Mixed::output))
                        .transform(gpu.fusedMapIndexed((x, i) -> x - i));

                assertThat(GpuOperators.explain(outputs).segments()).hasSize(1);
                assertThat(outputs.collectList().block()).containsExactlyElementsOf(expected);
            }
        }
    }

    @OnJvmAndGpuShape
    void eachSubscriptionHasItsOwnStateAndTwoScansFollowEachOther(Target target) {
        GpuOperators gpu = target.operators().batching(4, PATIENT);
        Flux<long[]> sums = Flux.just(new long[] {1, 10}, new long[] {2, 20}, new long[] {3, 30})
                .transform(gpu.longs().fusedScan(new Total(0), (s, x) -> new Total(s.sum + x), s -> (long) s.sum))
                .transform(gpu.longs().fusedScan(new Total(100), (s, x) -> new Total(s.sum + x), s -> (long) s.sum));

        assertThat(GpuOperators.explain(sums).segments()).hasSize(1);
        assertThat(Flux.mergeSequential(sums, sums)
                        .map(Arrays::toString)
                        .collectList()
                        .block())
                .containsExactly("[101, 110]", "[104, 140]", "[110, 200]", "[101, 110]", "[104, 140]", "[110, 200]");
    }

    /** All the numbers are whole, so the order of a row's sum does not matter. */
    @Tag("oclgrind")
    @OnEveryTarget
    void scansStandOnBothSidesOfAMatrix(Target target) {
        int length = 21;
        int shorter = 3;
        SparseMatrix narrowing = band(shorter, length);
        SparseMatrix widening = band(length + 2, shorter);
        Random random = new Random(2);
        List<double[]> frames = Stream.generate(
                        () -> random.ints(length, -9, 10).asDoubleStream().toArray())
                .limit(12)
                .toList();
        double[][] sums = {new double[length], new double[shorter], new double[length + 2]};
        List<double[]> expected = new ArrayList<>();
        for (double[] frame : frames) {
            double[] out = add(sums[2], band(length + 2, add(sums[1], band(shorter, add(sums[0], frame)))));
            expected.add(
                    IntStream.range(0, out.length).mapToDouble(i -> out[i] + i).toArray());
        }
        for (int batch : new int[] {length, 11 * length}) {
            DoubleOperators gpu = target.operators().batching(batch, PATIENT).doubles();
            Flux<double[]> outputs = Flux.fromIterable(frames)
                    .transform(total(gpu))
                    .transform(gpu.spmv(narrowing))
                    .transform(total(gpu))
                    .transform(gpu.spmv(widening))
                    .transform(total(gpu))
                    .transform(gpu.fusedMapIndexed((x, i) -> x + i));

            assertThat(GpuOperators.explain(outputs).segments()).hasSize(1);
            assertThat(outputs.collectList().block()).containsExactlyElementsOf(expected);
        }
    }

    @OnEveryOpenClTarget
    void scansFollowEveryKernelOfAProduct(Target target) {
        for (Tuning.SpmvKernel kernel : List.of(Tuning.SpmvKernel.LANES, Tuning.SpmvKernel.MERGE)) {
            Tuning tuning = target.tuning().withSpmvKernel(kernel).withVectorWidth(1);
            DoubleOperators gpu = target.operators().tuning(tuning).doubles();
            double[] frame = IntStream.range(0, 300).asDoubleStream().toArray();

            double[] last = Flux.just(frame, frame, frame)
                    .transform(gpu.spmv(band(290, 300)))
                    .transform(total(gpu))
                    .blockLast();

            assertThat(last)
                    .isEqualTo(Arrays.stream(band(290, frame)).map(x -> 3 * x).toArray());
        }
    }

    @OnJvmAndGpuShape
    void aStepNeedNotReadItsState(Target target) {
        StepVerifier.create(Flux.just(new double[] {1}, new double[] {2}, new double[] {3})
                        .transform(target.operators()
                                .batching(1, PATIENT)
                                .doubles()
                                .fusedScan(new Total(9), (s, x) -> new Total(2 * x), Total::sum))
                        .map(frame -> frame[0]))
                .expectNext(2.0, 4.0, 6.0)
                .verifyComplete();
    }

    @OnEveryTarget
    void aFailingFrameComesAfterTheEarlierOnesWithJavasException(Target target) {
        // The difference of channel 1500 is 0 in frame 5 only, which a search that lost a step would miss.
        List<int[]> frames = IntStream.rangeClosed(1, 8)
                .mapToObj(t -> IntStream.range(0, 2000)
                        .map(i -> t == 5 && i == 1500 ? 4 : t)
                        .toArray())
                .toList();
        for (int batch : new int[] {700, 6000, 1 << 20}) {
            IntOperators gpu = target.operators().batching(batch, PATIENT).ints();

            StepVerifier.create(Flux.fromIterable(frames)
                            .transform(gpu.fusedScan(
                                    new Latest(0, 0),
                                    (s, x) -> new Latest(x, s.value),
                                    s -> s.value / (s.value - s.before)))
                            .map(frame -> frame[1500]))
                    .expectNext(1, 2, 3, 4)
                    .verifyErrorSatisfies(error -> assertThat(error)
                            .isInstanceOf(ArithmeticException.class)
                            .hasMessage("/ by zero"));
        }
    }

    @OnJvmAndGpuShape
    void aFailureBeforeAMatrixIsSeenByABatchThatIsCounted(Target target) {
        double[] table = {1, 2};
        DoubleOperators gpu = target.operators().batching(1 << 20, PATIENT).doubles();

        StepVerifier.create(Flux.range(0, 100)
                        .map(t -> new double[] {0, 1, t == 70 ? 2 : 0})
                        .transform(gpu.fusedMap(x -> table[(int) x]))
                        .transform(gpu.spmv(band(3, 3)))
                        .transform(gpu.histogram(Bins.even(0, 10, 4))))
                .verifyError(ArrayIndexOutOfBoundsException.class);
    }

    @OnJvmAndGpuShape
    void aFrameOfAnotherLengthFailsWithBoth(Target target) {
        StepVerifier.create(Flux.just(new double[] {1, 2}, new double[] {1, 2}, new double[3])
                        .transform(total(target.operators().doubles()))
                        .map(Arrays::toString))
                .expectNext("[1.0, 2.0]", "[2.0, 4.0]")
                .verifyErrorSatisfies(error -> assertThat(error)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContainingAll("fusedScan", "length 2", "length 3"));
    }

    @OnJvmAndGpuShape
    void countWindowsMayEndInsideAFrame(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        double[] ones = new double[15_000];
        Arrays.fill(ones, 1);

        StepVerifier.create(Flux.just(ones, ones, ones, ones)
                        .transform(total(gpu))
                        .transform(gpu.histogram(Bins.even(0, 8, 8), Window.count(20_000)))
                        .map(window -> window.value().sum()))
                .expectNext(25_000.0, 50_000.0, 75_000.0)
                .verifyComplete();
    }

    @Test
    void aFrameThatOutgrowsTheDeviceIsSlicedByChannel() {
        Target target = Target.GPU_SHAPE;
        try (GpuScheduler small = target.builder().memoryLimit(1 << 20).build()) {
            double[] frame = IntStream.range(0, 200_001).asDoubleStream().toArray();

            double[] last = Flux.just(frame, frame, frame)
                    .transform(
                            total(GpuOperators.on(small).tuning(target.tuning()).doubles()))
                    .blockLast();

            assertThat(Arrays.mismatch(
                            last, Arrays.stream(frame).map(x -> 3 * x).toArray()))
                    .isEqualTo(-1);
            assertThat(small.stats().deviceBatches()).isGreaterThan(3);
        }
    }

    @Test
    void refusesWhatHasNoMeaning() {
        DoubleOperators gpu = Target.JVM.operators().doubles();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> gpu.fusedScan(new Boxed(0.0), (s, x) -> s, s -> 0))
                .withMessageContainingAll("record of primitives", "Boxed.sum");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Flux.just(1.0).transform(gpu.pack(x -> x)).transform(total(gpu)))
                .withMessageContaining("pack(extractor, length)");
        assertThat(GpuOperators.explain(Flux.<double[]>empty()
                                .transform(gpu.filter(x -> x > 0))
                                .transform(total(gpu)))
                        .segments())
                .hasSize(2);
    }

    private static GpuOperator<double[], double[]> total(DoubleOperators gpu) {
        return gpu.fusedScan(new Total(0), (s, x) -> new Total(s.sum + x), Total::sum);
    }

    private static double[] add(double[] sums, double[] frame) {
        Arrays.setAll(sums, i -> sums[i] + frame[i]);
        return sums;
    }

    /** Returns the matrix whose row r is x[r] - 2 x[r + 1], with the columns wrapping round. */
    private static SparseMatrix band(int rows, int columns) {
        return SparseMatrix.coo(
                rows,
                columns,
                IntStream.range(0, 2 * rows).map(entry -> entry / 2).toArray(),
                IntStream.range(0, 2 * rows)
                        .map(entry -> (entry + 1) / 2 % columns)
                        .toArray(),
                IntStream.range(0, 2 * rows)
                        .mapToDouble(entry -> entry % 2 == 0 ? 1 : -2)
                        .toArray());
    }

    private static double[] band(int rows, double[] x) {
        return IntStream.range(0, rows)
                .mapToDouble(row -> x[row % x.length] - 2 * x[(row + 1) % x.length])
                .toArray();
    }

    private static float[] frame(Random random, int length) {
        float[] frame = new float[length];
        for (int i = 0; i < length; i++) {
            frame[i] = (float) (10 * random.nextGaussian());
        }
        return frame;
    }
}
