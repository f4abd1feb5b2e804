package io.gpuflux.conformance.spmv;

import static io.gpuflux.conformance.spmv.Runs.all;
import static io.gpuflux.conformance.spmv.Runs.assertSameBits;
import static io.gpuflux.conformance.spmv.Runs.everyKernel;
import static io.gpuflux.conformance.spmv.Runs.inBatches;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.sparse.MatrixMarket;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.RealData;
import io.gpuflux.testing.Table;
import io.gpuflux.testing.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Every kernel, in its many-vector and one-vector forms, on every kind of matrix. */
class KernelsTest {
    /** More than a whole number of passes on either shape. */
    private static final int MANY = 9;

    @OnEveryTarget
    void realMatricesGiveSciPysSums(Target target) throws IOException {
        for (Map<String, String> row : Table.read("expected/spmv.tsv")) {
            SparseMatrix matrix = MatrixMarket.read(RealData.resolve("matrices/" + row.get("file")));
            double[] x = IntStream.range(0, matrix.columns())
                    .mapToDouble(j -> 1 + j % 7)
                    .toArray();
            double scale = Double.parseDouble(row.get("sum_abs_products"));
            for (Tuning tuning : everyKernel(target)) {
                for (boolean floats : new boolean[] {false, true}) {
                    String label = row.get("file") + (floats ? " in floats, " : ", ") + tuning;
                    double[] y =
                            multiply(target, tuning, matrix, List.of(x), floats).get(0);
                    double tolerance = scale * (floats ? 1e-6 : 1e-13);

                    assertThat(y.length).as(label).isEqualTo(Integer.parseInt(row.get("rows")));
                    assertThat(Arrays.stream(y).sum())
                            .as(label)
                            .isCloseTo(Double.parseDouble(row.get("sum_y")), within(tolerance));
                    assertThat(Arrays.stream(y).map(Math::abs).sum())
                            .as(label)
                            .isCloseTo(Double.parseDouble(row.get("sum_abs_y")), within(tolerance));
                    assertSameBits(
                            label,
                            multiply(target, tuning, matrix, Collections.nCopies(MANY, x), floats),
                            Collections.nCopies(MANY, y));
                }
            }
        }
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void awkwardShapesMatchAPlainLoop(Target target) {
        Random random = new Random(1);
        List<Triplets> shapes = List.of(
                Triplets.of(1, 1, row -> 0, random),
                Triplets.of(1, 0, row -> 0, random),
                Triplets.of(0, 5, row -> 0, random),
                Triplets.of(0, 0, row -> 0, random),
                Triplets.of(40, 3, row -> 0, random),
                Triplets.of(33, 20, row -> row % 16 == 5 ? 9 : 0, random),
                Triplets.of(17, 70, row -> 1, random),
                Triplets.of(3, 700, row -> row == 1 ? 1500 : 2, random),
                Triplets.skewed(50, 30, random));
        for (Tuning tuning : everyKernel(target)) {
            for (Triplets shape : shapes) {
                checkBothForms(target, tuning, shape, false, random);
            }
        }
    }

    @OnEveryTarget
    void hugeRowsAndPowerLawsMatchAPlainLoop(Target target) {
        Random random = new Random(2);
        Triplets hugeRow = Triplets.of(5, 40_000, row -> row == 3 ? 100_000 : row, random);
        List<Triplets> shapes = new ArrayList<>(List.of(hugeRow, Triplets.skewed(5000, 9000, random)));
        IntStream.range(0, 10)
                .forEach(i -> shapes.add(Triplets.skewed(random.nextInt(600), random.nextInt(600), random)));
        for (Tuning tuning : everyKernel(target)) {
            for (Triplets shape : shapes) {
                checkBothForms(target, tuning, shape, false, random);
                checkBothForms(target, tuning, shape, true, random);
            }
        }
        checkBothForms(target, target.tuning(), hugeRow, false, random);
    }

    @OnEveryTarget
    void anEmptyFirstRowAndItsTranspose(Target target) {
        SparseMatrix matrix =
                SparseMatrix.csr(4, 4, new int[] {0, 0, 2, 3, 4}, new int[] {0, 1, 2, 1}, new double[] {5, 8, 3, 6});
        List<double[]> x = List.of(new double[] {1, 2, 3, 4});
        for (Tuning tuning : everyKernel(target)) {
            assertThat(multiply(target, tuning, matrix, x, false)).containsExactly(new double[] {0, 21, 9, 12});
            assertThat(multiply(target, tuning, matrix.transpose(), x, false))
                    .containsExactly(new double[] {10, 40, 9, 0});
        }
    }

    @OnEveryTarget
    void whatIsNotFiniteStaysInItsOwnVectorAndRows(Target target) {
        Random random = new Random(3);
        Triplets shape = Triplets.of(60, 400, row -> row % 7 * 9, random);
        for (double poison : new double[] {Double.NaN, Double.POSITIVE_INFINITY}) {
            for (int poisoned : new int[] {0, 5, MANY - 1}) {
                List<double[]> vectors = shape.vectors(MANY, random);
                List<double[]> expected = shape.times(vectors);
                int column = shape.columnIndexes()[poisoned];
                vectors.get(poisoned)[column] = poison;
                for (Tuning tuning : everyKernel(target)) {
                    List<double[]> products = multiply(target, tuning, shape.matrix(), vectors, false);
                    for (int entry = 0; entry < shape.values().length; entry++) {
                        int row = shape.rowIndexes()[entry];
                        if (shape.columnIndexes()[entry] == column) {
                            assertThat(Double.isFinite(products.get(poisoned)[row]))
                                    .isFalse();
                            expected.get(poisoned)[row] = products.get(poisoned)[row];
                        }
                    }
                    assertSameBits(tuning, products, expected);
                }
            }
        }
    }

    @OnEveryTarget
    void aWrongLengthFailsAfterTheVectorsBeforeIt(Target target) {
        SparseMatrix matrix = SparseMatrix.dense(new double[][] {{1, 2, 3}});
        StepVerifier.create(Flux.just(new double[] {1, 1, 1}, new double[5], new double[3])
                        .transform(target.operators().doubles().spmv(matrix)))
                .assertNext(y -> assertThat(y).containsExactly(6))
                .verifyErrorSatisfies(error -> assertThat(error)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContainingAll("length 3", "length 5"));
    }

    private static void checkBothForms(Target target, Tuning tuning, Triplets shape, boolean floats, Random random) {
        for (int count : new int[] {1, MANY}) {
            List<double[]> vectors = shape.vectors(count, random);
            assertSameBits(
                    count + " by " + shape.matrix() + ", " + tuning,
                    multiply(target, tuning, shape.matrix(), vectors, floats),
                    shape.times(vectors));
        }
    }

    /** Multiplies all the vectors in one batch. */
    private static List<double[]> multiply(
            Target target, Tuning tuning, SparseMatrix matrix, List<double[]> vectors, boolean floats) {
        GpuOperators gpu = inBatches(target.scheduler(), tuning, vectors.size(), matrix.columns());
        Flux<double[]> source = Flux.fromIterable(vectors);
        return all(
                floats
                        ? source.map(KernelsTest::narrow)
                                .transform(gpu.floats().spmv(matrix))
                                .map(KernelsTest::widen)
                        : source.transform(gpu.doubles().spmv(matrix)));
    }

    private static float[] narrow(double[] values) {
        float[] narrowed = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            narrowed[i] = (float) values[i];
        }
        return narrowed;
    }

    private static double[] widen(float[] values) {
        return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
    }
}
