package io.gpuflux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest {
    private static final String OUT_OF_ORDER = """
            timestamp,host,value
            2024-01-01 00:00:30,a,1
            2024-01-01 00:02:10,b,2
            2024-01-01 00:00:40,a,3
            1999-01-01 00:00:00,b,4
            """;

    @TempDir
    Path folder;

    @Test
    void theDemoRunsOnOpenClAndAgreesWithTheLoop() {
        Machine.requireOpenCl();
        assertThat(Outcome.on("opencl").success())
                .contains("Device #", "-> fusedScan -> select", "count 4194304", "p99.9", "Java loop", "their counts")
                .doesNotContain("Not fused")
                .containsPattern("sigma:(\\s+frame +\\d+ +channel +\\d+ +z +\\S+){6}\\s+Bytes that crossed")
                .containsPattern("\\([1-9]\\d* batches on OpenCL, 0 on the JVM\\)");
    }

    @Test
    void devicesSaysWhyThereIsNone() {
        assertThat(Outcome.of("devices").success())
                .startsWith("Device: the JVM, as asked")
                .contains("Batches run on the JVM, in Vector API loops");
    }

    @Test
    void evenBinsPrintEveryCount() throws IOException {
        Path file = write("id,ms\n1,-1\n2,0\n3,4.5\n4,\n5,10\n6,NaN\n7,0.5\n");
        assertThat(Outcome.of("histogram", file, "--column", "ms", "--even", "0,10,4")
                        .success()
                        .replaceAll("[█-▏]", "")
                        .lines()
                        .map(line -> line.strip().replaceAll(" +", " ")))
                .startsWith(
                        "underflow 1", "[0, 2.5) 2", "[2.5, 5) 1", "[5, 7.5) 0", "[7.5, 10) 0", "overflow 1", "NaN 1")
                .endsWith("6 rows counted, 1 with an empty value left out");
    }

    @Test
    void binsAreExponentialByDefault() throws IOException {
        assertThat(Outcome.of("histogram", write("value\n-3\n0\n2\n1e9\n")).success())
                .contains("[-4, -2)", "(1, 2]", "count 4  min -3", "max 1000000000");
    }

    @Test
    void rowsOutOfOrderReachTheirWindows() throws IOException {
        JsonNode json = Outcome.of("histogram", write(OUT_OF_ORDER), "--key", "host", "--window", "1m", "--json")
                .json();
        assertThat(json.get("histograms"))
                .map(each -> each.get("start").asText() + " " + each.get("key").asText() + " " + each.get("sum"))
                .containsExactly(
                        "1999-01-01T00:00:00Z b 4.0", "2024-01-01T00:00:00Z a 4.0", "2024-01-01T00:02:00Z b 2.0");
        assertThat(json.at("/rows/late").asInt()).isZero();
    }

    @Test
    void rowsPastAGivenLatenessAreReported() throws IOException {
        assertThat(Outcome.of("histogram", write(OUT_OF_ORDER), "--window", "1m", "--lateness", "10s")
                        .success())
                .contains("2 rows counted, 2 too late");
    }

    @Test
    void keysPastTheLimitAreCountedTogether() throws IOException {
        assertThat(Outcome.of("histogram", write(OUT_OF_ORDER), "--key", "host", "--max-keys", "1")
                        .success())
                .contains("a  count 2", "(keys after the first 1)  count 2");
    }

    @Test
    void readsGzipFromStandardInput() throws IOException {
        InputStream before = System.in;
        System.setIn(new ByteArrayInputStream(gzip(OUT_OF_ORDER)));
        try {
            assertThat(Outcome.of("histogram", "-", "--json")
                            .json()
                            .at("/histograms/0/sum")
                            .asDouble())
                    .isEqualTo(10);
        } finally {
            System.setIn(before);
        }
    }

    @Test
    void aBadRowEndsInOneLineAndNoPartialResult() throws IOException {
        Path file = write(OUT_OF_ORDER + "2024-01-01 00:00:00,c,oops\n");
        String message = file + ", line 6: \"oops\" is not a number";
        assertThat(Outcome.of("histogram", file).failure()).isEqualTo(message + " (--skip-bad leaves bad rows out)");
        assertThat(Outcome.of("histogram", file, "--window", "1m", "--json").failure())
                .startsWith(message);
        assertThat(Outcome.of("histogram", file, "--skip-bad").success())
                .contains("4 rows counted, 1 refused", message);
    }

    @Test
    void unreadableFilesAreNamed() throws IOException {
        Path cut = Files.write(folder.resolve("cut.gz"), Arrays.copyOf(gzip(OUT_OF_ORDER), 60));
        assertThat(Outcome.of("histogram", cut).failure()).isEqualTo(cut + ": the gzip data is cut short");
        assertThat(Outcome.of("histogram", "absent.csv").failure()).isEqualTo("absent.csv: no such file");
        assertThat(Outcome.of("histogram", folder).failure()).startsWith(folder + ": not a file");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    histogram FILE --even 1,2       | LOWER,UPPER,N
                    histogram FILE --even 2,1,4     | --even
                    histogram FILE --window soon    | is not a duration
                    histogram FILE --lateness 1s    | needs --window
                    histogram FILE --decimal dot    | use point or comma
                    histogram FILE --scale 11       | from -10 to 10
                    histogram FILE --scale 3 --even 0,1,2 | cannot go with --even
                    histogram FILE --no-header      | among "1", "2", "3"; choose one with --column NUMBER
                    histogram FILE --align 2024-01-01 | --align needs --window
                    histogram FILE --window 1d --align noon | --align: "noon" is not a time such as
                    histogram FILE --zone Mars      | --zone "Mars" is unknown
                    histogram FILE --column ms      | line 1: no column "ms" among "timestamp", "host", "value"
                    spmv FILE                       | line 1
                    serve --port 70000              | --port must be
                    serve --scale 1                 | --scale must be from 2 to 10
                    serve --public-url example.com  | --public-url must be a URL
                    frobnicate                      | frobnicate
                    """)
    void badArgumentsEndInOneLine(String command, String message) throws IOException {
        Path file = write(OUT_OF_ORDER);
        Object[] arguments = Arrays.stream(command.split(" "))
                .map(word -> word.equals("FILE") ? file : word)
                .toArray();
        assertThat(Outcome.of(arguments).failure()).contains(message);
    }

    @Test
    void aPortInUseEndsInOneLine() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            assertThat(Outcome.of("serve", "--port", taken.getLocalPort()).failure())
                    .startsWith("Cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    @Test
    void spmvPrintsTheProductsSums() throws IOException {
        Path file = write("%%MatrixMarket matrix coordinate real general\n2 3 2\n1 2 5\n2 3 -1\n");
        assertThat(Outcome.of("spmv", file).success())
                .contains("2 x 3, 2 entries", "sum of y    7\n", "sum of |y|  13\n", "(0 batches on OpenCL");
    }

    @Test
    void spmvTakesAComplexMatrix() throws IOException {
        // With x = (1, 2, 3), y = (6 + 8i, -9 - 12i).
        Path file = write("%%MatrixMarket matrix coordinate complex general\n2 3 2\n1 2 3 4\n2 3 -3 -4\n");
        assertThat(Outcome.of("spmv", file).success())
                .contains("2 x 3, 2 complex entries", "sum of y    -3 - 4i\n", "sum of |y|  25\n");
    }

    @Test
    void progressShowsTheShareWhereTheSizeIsKnown() {
        assertThat(Progress.line(1_000_000, 2_000_000)).isEqualTo("█".repeat(15) + "░".repeat(15) + "  50% of 2.0 MB");
        assertThat(Progress.line(1_500_000, 0)).isEqualTo("1.5 MB read");
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("input"), text);
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(bytes)) {
            zip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
