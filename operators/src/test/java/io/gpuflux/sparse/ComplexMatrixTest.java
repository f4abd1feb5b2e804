package io.gpuflux.sparse;

import static io.gpuflux.sparse.Matrices.dense;
import static io.gpuflux.sparse.Matrices.multiply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComplexMatrixTest {
    @TempDir
    Path folder;

    @Test
    void multipliesInterleavedVectorsAndTransposesToTheConjugate() {
        Random random = new Random(18);
        int[] rows = random.ints(40, 0, 3).toArray();
        int[] columns = random.ints(40, 0, 5).toArray();
        double[] real = random.ints(40, -9, 10).asDoubleStream().toArray();
        double[] imaginary = random.ints(40, -9, 10).asDoubleStream().toArray();
        double[] x = random.ints(10, -9, 10).asDoubleStream().toArray();
        double[] y = new double[6];
        for (int i = 0; i < 40; i++) {
            y[2 * rows[i]] += real[i] * x[2 * columns[i]] - imaginary[i] * x[2 * columns[i] + 1];
            y[2 * rows[i] + 1] += real[i] * x[2 * columns[i] + 1] + imaginary[i] * x[2 * columns[i]];
        }
        double[] negated = Arrays.stream(imaginary).map(part -> 0 - part).toArray();

        SparseMatrix matrix = SparseMatrix.complexCoo(3, 5, rows, columns, real, imaginary);

        assertThat(multiply(matrix, x)).containsExactly(y);
        assertThat(dense(matrix.transpose()))
                .isDeepEqualTo(dense(SparseMatrix.complexCoo(5, 3, columns, rows, real, negated)));
    }

    @Test
    void badTripletsAreRefusedInTheCallersOwnNumbers() {
        int[] zero = {0};
        double[] one = {1};
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SparseMatrix.complexCoo(2, 2, zero, new int[] {2}, one, one))
                .withMessage("columnIndexes[0] is 2, but the matrix has 2 columns, counted from 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SparseMatrix.complexCoo(2, 2, zero, zero, one, new double[2]))
                .withMessage("imaginary has length 2, but real has length 1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SparseMatrix.complexCoo(1, (1 << 26) + 1, zero, zero, one, one))
                .withMessageContainingAll("1 x 67108865", "from 0 to 67108864");
    }

    /** The products are with the vector (1, 10i). */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            coordinate complex general;1 2 3;1 1 1 2;1 2 3 0;1 2 0 4 | [-39.0, 32.0]             | 8
            coordinate complex symmetric;2 2 2;2 1 3 4;1 1 1 2       | [-39.0, 32.0, 3.0, 4.0]   | 12
            coordinate complex hermitian;2 2 2;2 1 3 4;1 1 1 0       | [41.0, 30.0, 3.0, 4.0]    | 12
            coordinate complex hermitian;2 2 1;1 2 3 -4              | [40.0, 30.0, 3.0, 4.0]    | 8
            coordinate complex skew-symmetric;2 2 1;2 1 3 4          | [40.0, -30.0, 3.0, 4.0]   | 8
            array complex general;2 2;1 2;0 0;0 4;5 0                | [-39.0, 2.0, 0.0, 50.0]   | 12
            array complex hermitian;2 2;1 0;3 4;2 0                  | [41.0, 30.0, 3.0, 24.0]   | 16
            array complex skew-symmetric;2 2;3 4                     | [40.0, -30.0, 3.0, 4.0]   | 8
            coordinate real hermitian;2 2 1;2 1 3                    | [0.0, 30.0, 3.0, 0.0]     | 4
            coordinate pattern general;1 2 1;1 2                     | [0.0, 10.0]               | 2
            """)
    void readsEveryKind(String lines, String product, int entries) throws IOException {
        SparseMatrix matrix = MatrixMarket.readComplex(file(lines));

        assertThat(Arrays.toString(multiply(matrix, 1, 0, 0, 10))).isEqualTo(product);
        assertThat(matrix.entries()).isEqualTo(entries);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            coordinate complex hermitian;2 2 1;1 1 1 2          | line 3: a Hermitian matrix has only real numbers
            coordinate complex skew-symmetric;2 2 1;1 1 0 2     | line 3: a skew-symmetric matrix has only zeros
            coordinate complex hermitian;2 2 2;2 1 1 2;1 2 1 -2 | line 4: both (2, 1) and (1, 2) are listed
            coordinate complex general;2 2 1;1 1 1              | line 3: expected 4 numbers (row, column, real part, im
            array complex general;1 1;1 2i                      | line 3: the imaginary part '2i' is not a number
            coordinate real general;67108865 1 0                | line 2: the number of rows is '67108865', but must be
            """)
    void refusesABadFileWithItsLine(String lines, String message) {
        assertThatIOException()
                .isThrownBy(() -> MatrixMarket.readComplex(file(lines)))
                .withMessageContaining(message);
    }

    @Test
    void readPointsToReadComplex() {
        assertThatIOException()
                .isThrownBy(() -> MatrixMarket.read(file("coordinate complex general;1 1 0")))
                .withMessageContainingAll("line 1", "use readComplex");
    }

    private Path file(String lines) throws IOException {
        return Files.writeString(folder.resolve("a.mtx"), "%%MatrixMarket matrix " + lines.replace(';', '\n'));
    }
}
