package io.gpuflux.sparse;

import static io.gpuflux.sparse.Matrices.dense;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.testing.RealData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RealMatricesTest {
    @Test
    void productsMatchSciPy() throws IOException {
        List<String> lines = Files.readAllLines(RealData.resolve("expected/spmv.tsv"));
        assertThat(lines).hasSizeGreaterThan(1);
        for (String line : lines.subList(1, lines.size())) {
            String[] cells = line.split("\t");
            SparseMatrix matrix = MatrixMarket.read(RealData.resolve("matrices").resolve(cells[0]));
            double[] x = IntStream.range(0, matrix.columns())
                    .mapToDouble(j -> 1 + j % 7)
                    .toArray();
            double[] y = Matrices.multiply(matrix, x);

            assertThat(matrix.rows() + " " + matrix.columns() + " " + matrix.entries())
                    .as(cells[0])
                    .isEqualTo(String.join(" ", cells[1], cells[2], cells[3]));
            assertThat(new double[] {
                        Arrays.stream(y).sum(), Arrays.stream(y).map(Math::abs).sum()
                    })
                    .as(cells[0])
                    .containsExactly(
                            new double[] {Double.parseDouble(cells[4]), Double.parseDouble(cells[5])},
                            within(1e-13 * Double.parseDouble(cells[6])));
        }
    }

    @Test
    void validFormsAreReadAndEqualTheirGeneralForm() throws IOException {
        int pairs = 0;
        for (Path file : forms("valid-.*")) {
            double[][] matrix = dense(MatrixMarket.read(file));
            assertThat(matrix).isNotEmpty();
            Path general = file.resolveSibling(file.getFileName().toString().replace(".mtx", "_general.mtx"));
            if (Files.exists(general)) {
                assertThat(matrix).as(file.toString()).isDeepEqualTo(dense(MatrixMarket.read(general)));
                pairs++;
            }
        }
        assertThat(pairs).isPositive();
    }

    @Test
    void otherFormsAreRefusedWithTheirLine() throws IOException {
        assertThat(forms("(invalid|unsupported)-.*"))
                .isNotEmpty()
                .allSatisfy(file -> assertThatIOException()
                        .isThrownBy(() -> MatrixMarket.read(file))
                        .withMessageStartingWith(file + ", line "));
    }

    private List<Path> forms(String names) throws IOException {
        try (Stream<Path> files = Files.list(RealData.resolve("matrix-market-forms"))) {
            return files.filter(file -> file.getFileName().toString().matches(names))
                    .toList();
        }
    }
}
