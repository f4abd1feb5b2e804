package io.gpuflux.sparse;

import static io.gpuflux.sparse.Matrices.csr;
import static io.gpuflux.sparse.Matrices.dense;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatrixMarketTest {
    private static final String BANNER = "%%MatrixMarket matrix ";
    private static final String PLAIN = BANNER + "coordinate real general\n% Jos\u00e9\n2 3 2\n2 1 .45\n1 3 -2\n";
    private static final double[][] EXPECTED = {{0, 0, -2}, {0.45, 0, 0}};

    @TempDir
    Path folder;

    @Test
    void readsFilesAsPeopleSaveThem() throws IOException {
        for (String text : List.of(
                PLAIN,
                "\uFEFF" + PLAIN,
                "\n \n" + PLAIN.strip(),
                PLAIN + "\u001A",
                PLAIN.toUpperCase(Locale.ROOT),
                PLAIN.replace("\n", "\r\n"),
                PLAIN.replace("\n", "\r"),
                PLAIN.replace(" ", "\t "),
                PLAIN.replace(" ", "\u00A0"),
                PLAIN.replace("\n", " \n\n  % note\n "),
                PLAIN.replace("2 1 .45", "+2 1.0 .45 % note"),
                PLAIN.replace("Jos", "x".repeat(100_000)))) {
            assertThat(dense(read(text))).isDeepEqualTo(EXPECTED);
        }
        assertThat(dense(read(PLAIN.getBytes(StandardCharsets.ISO_8859_1)))).isDeepEqualTo(EXPECTED);
        assertThat(dense(read(gzip(PLAIN)))).isDeepEqualTo(EXPECTED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            coordinate integer symmetric;2 2 2;2 1 5;2 2 7    | [[0.0, 5.0], [5.0, 7.0]]  | 3
            coordinate real symmetric;2 2 1;1 2 5             | [[0.0, 5.0], [5.0, 0.0]]  | 2
            coordinate real symmetric;2 2 2;2 1 1;2 1 4       | [[0.0, 5.0], [5.0, 0.0]]  | 2
            coordinate real skew-symmetric;2 2 1;2 1 5        | [[0.0, -5.0], [5.0, 0.0]] | 2
            coordinate pattern general;1 2 1;1 2              | [[0.0, 1.0]]              | 1
            coordinate real general;1 2 3;1 2 1;1 1 0;1 2 2   | [[0.0, 3.0]]              | 2
            coordinate real general;0 4 0                     | []                        | 0
            array real general;2 2;1;0;3;4                    | [[1.0, 3.0], [0.0, 4.0]]  | 3
            array real general;1 0                            | [[]]                      | 0
            array real symmetric;2 2;1;2;3                    | [[1.0, 2.0], [2.0, 3.0]]  | 4
            array integer skew-symmetric;2 2;2                | [[0.0, -2.0], [2.0, 0.0]] | 2
            """)
    void readsEveryKind(String lines, String expected, int entries) throws IOException {
        SparseMatrix matrix = read(BANNER + lines.replace(';', '\n'));

        assertThat(Arrays.deepToString(dense(matrix))).isEqualTo(expected);
        assertThat(matrix.entries()).isEqualTo(entries);
    }

    @ParameterizedTest
    @CsvSource({
        "+1,1",
        "12.,12",
        "-.5e1,-5",
        "1.5D+02,150",
        "1d-2,0.01",
        "0.25-100,0.25e-100",
        "-0,-0.0",
        "1e00002,100",
        "9007199254740993,9007199254740992",
        "90071992547409920001,90071992547409920001",
        "1e23,1e23",
        "-INF,-Infinity",
        "nan,NaN",
        "\u22123,-3"
    })
    void readsNumbersAsProgramsPrintThem(String word, double expected) throws IOException {
        assertThat(csr(read(BANNER + "coordinate real general\n1 1 1\n1 1 " + word))
                        .values())
                .containsExactly(expected);
    }

    @Test
    void everyValueIsTheNearestDouble() throws IOException {
        Random random = new Random(9);
        List<String> words = Stream.generate(() -> String.format(
                        Locale.ROOT,
                        "%." + (1 + random.nextInt(19)) + (random.nextBoolean() ? "e" : "g"),
                        random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30)))
                .limit(20_000)
                .toList();

        SparseMatrix matrix = read(BANNER + "array real general\n20000 1\n" + String.join("\r\n", words));

        assertThat(csr(matrix).values())
                .isEqualTo(words.stream().mapToDouble(Double::parseDouble).toArray());
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,5", "1f", "1d", "0x1p3", "1e", "1e+", "1e1x", ".", "-", "1.2.3", "1-2", "e5"})
    void refusesWhatIsNotANumber(String word) {
        refuses(BANNER + "array real general\n1 1\n" + word, "line 3: the value '" + word + "' is not a number");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            coordinate complex general                        | line 1: complex matrices are not supported
            array pattern general                             | line 1: a pattern needs the coordinate format
            coordinate real                                   | line 1: the banner has 4 words
            coordinate real upper                             | line 1: the symmetry 'upper' is not supported
            array real general;% only this                    | line 2: the file ends before the line of sizes
            coordinate real general;2 2                       | line 2: expected 3 numbers (rows, columns, entries)
            coordinate real general;2000000000 1 0            | line 2: the number of rows is '2000000000', but must be
            coordinate real general;1 134217729 0             | line 2: the number of columns is '134217729'
            coordinate real symmetric;2 3 0                   | line 2: a matrix with symmetry must be square
            coordinate real general;9 9 2000000000;1 1 1      | line 3: the file ends after 1 of the 2000000000 entries
            array real general;134217728 134217728;1          | line 3: the file ends after 1 of the 18014398509481984
            coordinate real general;2 2 1;;0 1 1              | line 4: the row is '0', but must be a whole number from 1
            coordinate real general;2 2 1;1 1.5 1             | line 3: the column is '1.5'
            coordinate real general;2 2 1;1 1 1 0             | line 3: expected 3 numbers (row, column, value)
            coordinate real general;2 2 1;1 1 1;2 2 1         | line 4: there are more entries than the 1
            coordinate real skew-symmetric;2 2 1;1 1 1        | line 3: a skew-symmetric matrix has only zeros
            """)
    void refusesABadFileWithItsLine(String lines, String message) {
        for (String ending : List.of("\n", "\r\n", "\r")) {
            refuses(BANNER + lines.replace(";", ending), message);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"symmetric", "skew-symmetric", "hermitian"})
    void eitherTriangleMayListAnEntryButNotBoth(String symmetry) throws IOException {
        String banner = BANNER + "coordinate real " + symmetry + "\n";

        assertThat(read(banner + "3 3 3\n2 1 5\n1 3 6\n3 2 7").entries()).isEqualTo(6);
        refuses(banner + "2 2 2\n2 1 5\n1 2 5", "line 4: both (2, 1) and (1, 2) are listed");
        refuses(banner + "3 3 5\n2 1 5\n1 3 6\n\n2 3 7\n3 1 6\n1 2 5", "line 7: both (1, 3) and (3, 1) are listed");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void readsGzipFromAPipeWhoseWriterPausesBetweenMembers() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        FutureTask<Void> writer = new FutureTask<>(() -> {
            try (OutputStream bytes = Files.newOutputStream(pipe)) {
                bytes.write(gzip(PLAIN.substring(0, 20)));
                Thread.sleep(100);
                bytes.write(gzip(PLAIN.substring(20)));
            }
            return null;
        });
        new Thread(writer).start();

        assertThat(dense(MatrixMarket.read(pipe))).isDeepEqualTo(EXPECTED);
        writer.get();
    }

    @Test
    void refusesWhatIsNoMatrixMarketText() throws IOException {
        refuses("", "line 1: the file is empty");
        refuses("2 2 0", "line 1: expected a banner");
        refuses(PLAIN + "1".repeat(5000), "line 6: the line is longer than 4096 characters");
        refuses(PLAIN.getBytes(StandardCharsets.UTF_16), "save it as ASCII or UTF-8");
        byte[] zipped = gzip(PLAIN);
        refuses(Arrays.copyOf(zipped, 5), "the gzip data is cut short");
        refuses(Arrays.copyOf(zipped, zipped.length - 3), "the gzip data is cut short");
        zipped[zipped.length - 6] ^= 1;
        refuses(zipped, "the gzip data is damaged");
    }

    @Test
    void namesAFileThatCannotBeOpened() {
        Path missing = folder.resolve("missing.mtx");

        assertThatIOException().isThrownBy(() -> MatrixMarket.read(missing)).withMessage(missing + ": no such file");
        assertThatIOException().isThrownBy(() -> MatrixMarket.read(folder)).withMessageStartingWith(folder + ": ");
    }

    private void refuses(String text, String message) {
        refuses(text.getBytes(StandardCharsets.UTF_8), message);
    }

    private void refuses(byte[] content, String message) {
        assertThatIOException()
                .isThrownBy(() -> read(content))
                .withMessageStartingWith(folder.resolve("a.mtx").toString())
                .withMessageContaining(message)
                .withMessageNotContaining("\n");
    }

    private SparseMatrix read(String text) throws IOException {
        return read(text.getBytes(StandardCharsets.UTF_8));
    }

    private SparseMatrix read(byte[] content) throws IOException {
        return MatrixMarket.read(Files.write(folder.resolve("a.mtx"), content));
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(bytes)) {
            zip.write(text.getBytes(StandardCharsets.UTF_8));
        }
        return bytes.toByteArray();
    }
}
