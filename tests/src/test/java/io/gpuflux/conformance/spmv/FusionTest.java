package io.gpuflux.conformance.spmv;

import static io.gpuflux.conformance.spmv.Runs.all;
import static io.gpuflux.conformance.spmv.Runs.assertSameBits;
import static io.gpuflux.conformance.spmv.Runs.byRows;
import static io.gpuflux.conformance.spmv.Runs.everyKernel;
import static io.gpuflux.conformance.spmv.Runs.inBatches;
import static io.gpuflux.conformance.spmv.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.Explanation;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.conformance.spmv.Runs.Run;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Chains whose stages run over different lengths. */
class FusionTest {
    private static final int LONGEST = 60;

    @OnEveryTarget
    void fusedEqualsUnfusedAndCrossesOnce(Target target) {
        for (Tuning tuning : everyKernel(target)) {
            for (int seed = 0; seed < 15; seed++) {
                Random random = new Random(seed);
                Triplets first = Triplets.skewed(random.nextInt(1, 400), random.nextInt(1, 400), random);
                Triplets second =
                        Triplets.skewed(random.nextInt(8, 400), first.matrix().rows(), random);
                List<double[]> vectors = first.vectors(random.nextInt(1, 40), random);
                int perBatch = random.nextInt(1, 20);
                DoubleOperators gpu = inBatches(
                                target.scheduler(),
                                tuning,
                                perBatch,
                                first.matrix().columns())
                        .doubles();
                List<GpuOperator<double[], double[]>> chain =
                        chain(gpu, first, second, random.nextDouble(), random.nextDouble());
                GpuOperator<double[], Histogram> histogram = gpu.histogram(Bins.even(-20, 20, 8));
                Histogram unfused =
                        all(apply(chain, vectors, false).transform(histogram)).get(0);
                Flux<Histogram> fused = apply(chain, vectors, true).transform(histogram);
                Run<Histogram> cold = run(target.scheduler(), fused);
                Run<Histogram> warm = run(target.scheduler(), fused);

                for (Histogram actual :
                        List.of(cold.results().get(0), warm.results().get(0))) {
                    assertThat(allButSum(actual))
                            .as("seed %d, %s", seed, tuning)
                            .isEqualTo(allButSum(unfused));
                }
                long batches = warm.spent(SchedulerStats::deviceBatches);
                long launchesForAMatrix = tuning.spmvKernel().equals(Optional.of(SpmvKernel.MERGE)) ? 2 : 1;
                long vectorBytes =
                        target.isOpenCl() ? 8L * vectors.size() * first.matrix().columns() : 0;
                assertThat(warm.spent(SchedulerStats::kernelLaunches))
                        .isEqualTo(batches * (1 + 2 * launchesForAMatrix));
                assertThat(warm.spent(SchedulerStats::bytesToDevice))
                        .isBetween(vectorBytes, vectorBytes + 256 * batches);
                assertThat(warm.spent(SchedulerStats::bytesFromDevice))
                        .isLessThanOrEqualTo(batches * mostCountBytes(target));
            }
        }
    }

    /** Few bins are counted on the device; with more counters than samples, buckets come back. */
    @Tag("oclgrind")
    @OnEveryTarget
    void everyKernelFeedsAMatrixCountersAndBucketsInBothForms(Target target) {
        Random random = new Random(1);
        Triplets first = Triplets.skewed(21, 30, random);
        Triplets second = Triplets.of(19, 21, row -> row % 4 * 7, random);
        for (Tuning tuning : everyKernel(target)) {
            for (int count : new int[] {1, 9}) {
                List<double[]> vectors = first.vectors(count, random);
                double[] samples = vectors.stream()
                        .map(x -> first.times(
                                Arrays.stream(x).map(value -> value * 2).toArray()))
                        .map(y -> second.times(
                                Arrays.stream(y).map(value -> value * 3).toArray()))
                        .flatMapToDouble(Arrays::stream)
                        .filter(z -> z != 0)
                        .toArray();
                DoubleOperators gpu =
                        inBatches(target.scheduler(), tuning, count, 30).doubles();
                for (int bins : new int[] {8, 1024}) {
                    Histogram histogram = all(apply(chain(gpu, first, second, 2, 3), vectors, true)
                                    .transform(gpu.histogram(Bins.even(-4096, 4096, bins))))
                            .get(0);
                    long[] expected = new long[bins];
                    Arrays.stream(samples).forEach(z -> expected[(int) (z + 4096) * bins / 8192]++);

                    assertThat(histogram.counts())
                            .as("%d vectors, %s", count, tuning)
                            .isEqualTo(expected);
                    assertThat(histogram.sum()).isEqualTo(Arrays.stream(samples).sum());
                }
            }
        }
    }

    /** Each new chain is a build, so devices get only a few. */
    @Tag("oclgrind")
    @OnEveryTarget
    void chainsInAnyOrderEqualTheirUnfusedForms(Target target) {
        for (int trial = 0; trial < (target.isOpenCl() ? 2 : 60); trial++) {
            Random random = new Random(100L * target.ordinal() + trial);
            int length = random.nextInt(1, LONGEST);
            List<double[]> vectors = Triplets.skewed(0, length, random).vectors(16, random);
            DoubleOperators gpu =
                    inBatches(target.scheduler(), byRows(target), 16, LONGEST).doubles();
            List<GpuOperator<double[], double[]>> chain = new ArrayList<>();
            int matrices = random.nextInt(1, 4);
            for (int matrix = 0; matrix < matrices; matrix++) {
                random.doubles(random.nextInt(3)).forEach(factor -> chain.add(scale(gpu, factor)));
                SparseMatrix next = Triplets.skewed(random.nextInt(1, LONGEST), length, random)
                        .matrix();
                chain.add(gpu.spmv(next));
                length = next.rows();
            }
            random.doubles(random.nextInt(4)).forEach(pick -> chain.add(pick < 0.5 ? scale(gpu, pick) : nonZero(gpu)));
            if (trial % 2 == 0) {
                chain.add(nonZero(gpu));
            }
            Run<double[]> fused = run(target.scheduler(), apply(chain, vectors, true));

            assertSameBits(chain, fused.results(), all(apply(chain, vectors, false)));
            long batches = fused.spent(SchedulerStats::deviceBatches);
            int packing = chain.toString().contains("filter") ? 1 : 0;
            assertThat(fused.spent(SchedulerStats::kernelLaunches))
                    .isBetween(batches * (1 + matrices), batches * (1 + matrices + packing));
        }
    }

    @OnEveryTarget
    void scalingAndABiasCostNoLaunch(Target target) {
        Random random = new Random(2);
        Triplets shape = Triplets.skewed(70, 50, random);
        List<double[]> vectors = shape.vectors(8, random);
        double alpha = 0.3;
        double[] b = random.doubles(70).toArray();
        DoubleOperators gpu =
                inBatches(target.scheduler(), byRows(target), 8, 50).doubles();
        Flux<double[]> products = Flux.fromIterable(vectors).transform(gpu.spmv(shape.matrix()));
        Run<double[]> plain = run(target.scheduler(), products);
        Run<double[]> biased =
                run(target.scheduler(), products.transform(gpu.fusedMapIndexed((y, i) -> alpha * y + b[i])));

        List<double[]> expected = shape.times(vectors);
        expected.forEach(y -> Arrays.setAll(y, i -> alpha * y[i] + b[i]));
        assertSameBits("alpha A x + b", biased.results(), expected);
        assertThat(biased.spent(SchedulerStats::kernelLaunches)).isEqualTo(plain.spent(SchedulerStats::kernelLaunches));
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void aLambdaThatFailsBetweenMatricesEndsTheStreamAtItsVector(Target target) {
        DoubleOperators gpu =
                inBatches(target.scheduler(), byRows(target), 8, 2).doubles();
        Flux<double[]> chain = Flux.range(1, 8)
                .map(i -> new double[] {i, 4})
                .transform(gpu.spmv(SparseMatrix.dense(new double[][] {{1, 0}, {1, -1}, {0, 1}})))
                .transform(gpu.fusedMap(y -> 12 / (int) y))
                .transform(gpu.spmv(SparseMatrix.dense(new double[][] {{1, 1, 1}})));

        StepVerifier.create(chain.map(z -> z[0])).expectNext(11.0, 3.0, -5.0).verifyError(ArithmeticException.class);
    }

    @OnEveryTarget
    void aFilterBeforeAMatrixSplitsTheChain(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        Flux<double[]> chain = Flux.just(new double[] {0, 2, 3}, new double[] {4, 0, 5}, new double[] {0, 0, 1})
                .transform(nonZero(gpu))
                .transform(gpu.spmv(SparseMatrix.dense(new double[][] {{10, 1}})));

        assertThat(boundaries(chain)).singleElement().asString().contains("a filter before spmv");
        StepVerifier.create(chain.map(y -> y[0])).expectNext(23.0, 45.0).verifyError(IllegalArgumentException.class);
    }

    @OnEveryTarget
    void matricesThatDoNotFitTogetherFailTheFirstVector(Target target) {
        GpuOperator<double[], double[]> spmv =
                target.operators().doubles().spmv(SparseMatrix.dense(new double[][] {{10, 1}}));
        Flux<double[]> chain = Flux.just(new double[2]).transform(spmv).transform(spmv);

        assertThat(boundaries(chain)).singleElement().asString().contains("sizes do not match");
        StepVerifier.create(chain)
                .verifyErrorSatisfies(error -> assertThat(error).hasMessageContainingAll("length 2", "length 1"));
    }

    @NoLaunch
    @OnEveryTarget
    void explainGivesTheOtherReasonsToSplit(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        Flux<double[]> products = Flux.<double[]>never().transform(gpu.spmv(SparseMatrix.dense(new double[][] {{1}})));
        Flux<double[]> filtered = products.transform(nonZero(gpu));
        DoubleOperators tuned = target.operators().tuning(byRows(target)).doubles();

        assertThat(boundaries(filtered.transform(gpu.histogram(Bins.exponential()))))
                .isEmpty();
        assertThat(boundaries(filtered.transform(gpu.histogram(Bins.exponential(), Window.count(5)))))
                .singleElement()
                .asString()
                .contains("a filter before histogram");
        assertThat(boundaries(filtered.transform(gpu.fusedMapIndexed((y, i) -> y + i))))
                .singleElement()
                .asString()
                .contains("a filter before fusedMapIndexed");
        assertThat(boundaries(products.transform(nonZero(tuned))))
                .singleElement()
                .asString()
                .contains("tunings");
        assertThat(boundaries(products.map(y -> y).transform(nonZero(gpu))))
                .singleElement()
                .asString()
                .contains("map");
    }

    @OnEveryTarget
    void ninetyOperatorsWithFiveMatricesAreOneChain(Target target) {
        Random random = new Random(4);
        DoubleOperators gpu =
                inBatches(target.scheduler(), byRows(target), 5, 20).doubles();
        List<double[]> vectors = Triplets.skewed(0, 20, random).vectors(5, random);
        List<double[]> expected = vectors;
        List<GpuOperator<double[], double[]>> chain = new ArrayList<>();
        for (int matrix = 0; matrix < 5; matrix++) {
            Triplets shape = Triplets.of(21 + matrix, 20 + matrix, row -> 3, random);
            chain.add(gpu.spmv(shape.matrix()));
            IntStream.rangeClosed(1, 17).forEach(addend -> chain.add(gpu.fusedMap(y -> y + addend)));
            expected = shape.times(expected);
            expected.forEach(y -> Arrays.setAll(y, row -> y[row] + 153));
        }
        Run<double[]> run = run(target.scheduler(), apply(chain, vectors, true));

        assertSameBits("the chain", run.results(), expected);
        assertThat(run.spent(SchedulerStats::kernelLaunches)).isEqualTo(target.isOpenCl() ? 6 : 0);
    }

    /** Eight counters and the special ones, and a summary from each group, of which a compute unit has at most eight. */
    private static long mostCountBytes(Target target) {
        return 64
                + 32L
                        * 8
                        * target.scheduler().devices().stream()
                                .mapToInt(DeviceInfo::computeUnits)
                                .max()
                                .orElse(0);
    }

    private static List<GpuOperator<double[], double[]>> chain(
            DoubleOperators gpu, Triplets first, Triplets second, double before, double between) {
        return List.of(
                scale(gpu, before),
                gpu.spmv(first.matrix()),
                scale(gpu, between),
                gpu.spmv(second.matrix()),
                nonZero(gpu));
    }

    private static GpuOperator<double[], double[]> scale(DoubleOperators gpu, double factor) {
        return gpu.fusedMap(x -> x * factor);
    }

    private static GpuOperator<double[], double[]> nonZero(DoubleOperators gpu) {
        return gpu.filter(x -> x != 0);
    }

    private static Flux<double[]> apply(
            List<GpuOperator<double[], double[]>> chain, List<double[]> vectors, boolean fused) {
        Flux<double[]> flux = Flux.fromIterable(vectors);
        for (GpuOperator<double[], double[]> operator : chain) {
            flux = fused ? flux.transform(operator) : flux.transform(operator).map(array -> array);
        }
        return flux;
    }

    private static List<Object> allButSum(Histogram histogram) {
        return List.of(histogram.buckets(), histogram.underflow(), histogram.total(), histogram.min(), histogram.max());
    }

    private static List<String> boundaries(Flux<?> flux) {
        return GpuOperators.explain(flux).segments().stream()
                .map(Explanation.Segment::boundary)
                .flatMap(Optional::stream)
                .toList();
    }
}
