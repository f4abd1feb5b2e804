package io.gpuflux.sparse;

import static io.gpuflux.sparse.Matrices.csr;
import static io.gpuflux.sparse.Matrices.dense;
import static io.gpuflux.sparse.Matrices.multiply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.scheduler.internal.plan.Csr;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SparseMatrixTest {
    private static final double[] NONE = {};
    private static final double[] TWO = {1, 2};

    @Test
    void multipliesAndTransposesWithAnEmptyFirstRow() {
        SparseMatrix matrix = SparseMatrix.csr(4, 4, ints(0, 0, 2, 3, 4), ints(0, 1, 2, 1), new double[] {5, 8, 3, 6});

        assertThat(multiply(matrix, 1, 2, 3, 4)).containsExactly(0, 21, 9, 12);
        assertThat(multiply(matrix.transpose(), 1, 2, 3, 4)).containsExactly(10, 40, 9, 0);
    }

    @Test
    void matricesMayBeEmpty() {
        assertThat(multiply(SparseMatrix.csr(1, 1, ints(0, 0), ints(), NONE), 7))
                .containsExactly(0);
        assertThat(multiply(SparseMatrix.coo(1, 0, ints(), ints(), NONE))).containsExactly(0);
        SparseMatrix flat = SparseMatrix.csc(0, 2, ints(0, 0, 0), ints(), NONE);
        assertThat(flat).hasToString("SparseMatrix(0 x 2, 0 entries)");
        assertThat(multiply(flat.transpose())).containsExactly(0, 0);
        assertThat(SparseMatrix.dense(new double[0][]).columns()).isZero();
    }

    @Test
    void everyLayoutGivesTheSameMatrix() {
        double[][] expected = {{0, 2, 0}, {1, 0, 3}};
        assertThat(List.of(
                        SparseMatrix.dense(expected),
                        SparseMatrix.dense(new float[][] {{0, 2, -0f}, {1, 0, 3}}),
                        SparseMatrix.csr(2, 3, ints(0, 1, 3), ints(1, 2, 0), new float[] {2, 3, 1}),
                        SparseMatrix.csc(2, 3, ints(0, 1, 2, 3), ints(1, 0, 1), new float[] {1, 2, 3}),
                        SparseMatrix.coo(2, 3, ints(1, 0, 1), ints(2, 1, 0), new float[] {3, 2, 1})))
                .allSatisfy(matrix -> {
                    assertThat(dense(matrix)).isDeepEqualTo(expected);
                    assertThat(matrix.entries()).isEqualTo(3);
                });
    }

    @Test
    void duplicatesAddUpInInputOrderAndZerosStay() {
        double[] values = {1e16, -0.0, 1, -1e16, 1};

        assertThat(csr(SparseMatrix.csr(1, 3, ints(0, 5), ints(2, 0, 2, 2, 2), values))
                        .values())
                .containsExactly(-0.0, 1);
    }

    @Test
    void randomTripletsBecomeAscendingDistinctRows() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            double[][] expected = new double[1 + random.nextInt(9)][1 + random.nextInt(9)];
            int size = random.nextInt(80);
            int[] rows = random.ints(size, 0, expected.length).toArray();
            int[] columns = random.ints(size, 0, expected[0].length).toArray();
            double[] values = random.doubles(size).toArray();
            IntStream.range(0, size).forEach(i -> expected[rows[i]][columns[i]] += values[i]);

            SparseMatrix matrix = SparseMatrix.coo(expected.length, expected[0].length, rows, columns, values);

            assertThat(dense(matrix)).isDeepEqualTo(expected);
            assertThat(dense(matrix.transpose().transpose())).isDeepEqualTo(expected);
            Csr csr = csr(matrix);
            for (int row = 0; row < csr.rows(); row++) {
                assertThat(Arrays.copyOfRange(csr.columnIndexes(), csr.rowOffsets()[row], csr.rowOffsets()[row + 1]))
                        .isSorted()
                        .doesNotHaveDuplicates();
            }
        }
    }

    @Test
    void theCallersArraysAreNeitherChangedNorKept() {
        int[] offsets = {0, 3};
        int[] columns = {1, 0, 1};
        double[] values = {1, 2, 4};
        SparseMatrix matrix = SparseMatrix.csr(1, 2, offsets, columns, values);
        assertThat(List.of(offsets, columns, values))
                .containsExactly(ints(0, 3), ints(1, 0, 1), new double[] {1, 2, 4});

        Arrays.fill(offsets, 9);
        Arrays.fill(columns, 9);
        Arrays.fill(values, 9);

        assertThat(dense(matrix)).isDeepEqualTo(new double[][] {{2, 5}});
    }

    @Test
    void badInputIsRefusedWithItsIndex() {
        refuses(() -> SparseMatrix.csr(4, 1, ints(1, 3), ints(0, 0), TWO), "5 offsets are needed");
        refuses(() -> SparseMatrix.csr(1, 1, ints(1, 2), ints(0, 0), TWO), "rowOffsets[0] is 1");
        refuses(() -> SparseMatrix.csr(2, 1, ints(0, 3, 2), ints(0, 0), TWO), "rowOffsets[2] is 2, less than the 3");
        refuses(() -> SparseMatrix.csc(1, 1, ints(0, 1), ints(0, 0), TWO), "columnOffsets[1] is 1");
        refuses(() -> SparseMatrix.csr(1, 2, ints(0, 2), ints(0, 2), TWO), "columnIndexes[1] is 2");
        refuses(() -> SparseMatrix.csc(2, 1, ints(0, 2), ints(-1, 0), TWO), "rowIndexes[0] is -1");
        refuses(() -> SparseMatrix.coo(2, 2, ints(0), ints(0, 1), TWO), "rowIndexes has length 1");
        refuses(() -> SparseMatrix.coo(-1, 2, ints(), ints(), NONE), "-1 x 2");
        refuses(() -> SparseMatrix.coo(Integer.MAX_VALUE, 2, ints(), ints(), NONE), "from 0 to 134217728");
        refuses(() -> SparseMatrix.dense(new double[][] {{1, 2}, {3}}), "Row 1 has length 1");
    }

    private static void refuses(ThrowingCallable call, String cause) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
    }

    private static int[] ints(int... values) {
        return values;
    }
}
