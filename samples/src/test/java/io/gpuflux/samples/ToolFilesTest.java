package io.gpuflux.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The histogram command, on files in the shapes that monitoring tools write. */
class ToolFilesTest {
    @TempDir
    Path folder;

    @Test
    void thousandsBetweenSemicolonsNeedTheOption() throws IOException {
        String text = "\uFEFF\"Host\";\"value\"\n\"a\";\"25\"\n\"b\";\"3,600\"\n\"c\";\"86,400\"\n";
        assertThat(run(text, "--json").failure()).contains("line 3", "\"3,600\"", "--decimal point");
        assertThat(sum(run(text, "--decimal point --json"))).isEqualTo(90_025);
    }

    @Test
    void theReportGivesTheUnitAndCountsWhatWasLeftOut() throws IOException {
        String text = "# two cards\nindex, power\n0, 70.25 W\n1, [N/A]\n# 0, 99 W\n0, 229.75 W\n";
        assertThat(run(text, "--column power").success())
                .contains("mean 150", "2 rows counted, in W, 1 with an empty value left out, 2 left out as comments");
    }

    @Test
    void withNoHeaderKeysAndTimesGoByNumberToo() throws IOException {
        String text = "2025/03/01 10:00:00.250, a, 40\n2025/03/01 10:00:00.750, a, 2\n2025/03/01 10:00:01.250, b, 5\n";
        assertThat(run(text, "--no-header --time 1 --key 2 --column 3 --window 1s --json")
                        .json()
                        .get("histograms"))
                .map(each -> each.get("start").asText() + " " + each.get("key").asText() + " " + each.get("sum"))
                .containsExactly("2025-03-01T10:00:00Z a 42.0", "2025-03-01T10:00:01Z b 5.0");
    }

    @Test
    void aColumnsNumberWithoutTheOptionGetsAWarning() throws IOException {
        assertThat(run("7,5\n2,6\n9,8\n", "--column 2").success())
                .contains("line 2: warning: this row was taken as the header", "--no-header");
        assertThat(run("2024,2025\n9,8\n", "--column 2025").success()).doesNotContain("warning");
    }

    @Test
    void aStrayWordInTheFirstRowDoesNotBecomeTheUnit() throws IOException {
        assertThat(run("value\n5 retries\n1\nNA\n2\n3\n", "--skip-bad").success())
                .contains("mean 2 ", "3 rows counted, 1 with", "line 2: \"5 retries\" breaks", "line 3 has none");
        assertThat(run("value\n5 s\n1 ms\n0\n3 ms\n", "--skip-bad").success())
                .contains("mean 2 ", "2 rows counted, in ms, 2 refused");
    }

    @Test
    void tooSmallAHeapIsExplainedInTheCommandsOwnFlags() throws Exception {
        Path file = Files.write(
                folder.resolve("input"),
                IntStream.range(0, 40_000).mapToObj(i -> i + ",1").toList());
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:TieredStopAtLevel=1",
                "-Dgpuflux.backend=jvm",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "histogram",
                file.toString()));
        command.addAll(List.of("--no-header --time 1 --time-unit s --column 2 --window 1s --even 0,2,2".split(" ")));
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            Machine.await(process::isAlive, alive -> !alive);
        } finally {
            Machine.end(process);
        }
        assertThat(process.exitValue()).isOne();
        assertThat(Files.readString(log))
                .contains("MiB is too small", "-Xmx in JAVA_OPTS", "--window", "--lateness")
                .doesNotContain("maxSeries", "--max-keys", "--scale");
    }

    @Test
    void aRunThatRefusesEveryRowFailsAfterSayingWhy() throws IOException {
        String text = "{\"data\":{\"name\":\"x\"}}\n{\"data\":{\"value\":1.5}}\n{\"data\":{\"value\":4}}\n";
        Outcome none = run(text, "--skip-bad");
        assertThat(none.status()).isEqualTo(1);
        assertThat(none.out()).contains("0 rows counted, 3 refused", "line 1: no column \"value\" among \"data\"");
        assertThat(none.err()).contains("no row was counted, and 3 refused");

        assertThat(sum(run(text, "--column data.value --skip-bad --json"))).isEqualTo(5.5);
        assertThat(run("value\nNA\n", "--skip-bad").success()).contains("0 rows counted, 1 with an empty value");
    }

    @Test
    void aHeaderMayNameTensOfThousandsOfCounters() throws IOException {
        int counters = 20_000;
        String header = IntStream.range(0, counters)
                .mapToObj(i -> "\"\\\\PC\\Thread(worker/" + i + ")\\Priority\"")
                .collect(Collectors.joining(",", "\"(PDH-CSV 4.0)\",", "\r\n"));
        String text = header
                + Stream.of(" ", "8", "9")
                        .map(value -> "\"03/25/2025 10:00:00.000\"" + (",\"" + value + '"').repeat(counters) + "\r\n")
                        .collect(Collectors.joining());
        assertThat(sum(run(text, "--column \\\\PC\\Thread(worker/19999)\\Priority --json")))
                .isEqualTo(17);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-17, Double.MIN_VALUE, 1e300})
    void aStrayValueLeavesThePercentilesAccurate(double stray) throws IOException {
        String text = "value\n20\n900\n" + stray + "\n" + "130.03\n".repeat(900) + "171.7\n".repeat(97);
        for (String flags : new String[] {"--json", "--json --key value --max-keys 1"}) {
            JsonNode histograms = run(text, flags).json().get("histograms");
            JsonNode most = histograms.get(histograms.size() - 1);
            assertThat(most.get("p50").asDouble()).isCloseTo(130.03, withinPercentage(0.28));
            assertThat(most.get("p99").asDouble()).isCloseTo(171.7, withinPercentage(0.28));
        }
    }

    @Test
    void jsonListsFewBucketsUnlessAScaleIsGiven() throws IOException {
        assertThat(run("value\n3\n5\n7\n1e300\n", "--scale 0 --json").json().at("/histograms/0/buckets"))
                .map(bucket -> bucket.get("upper").asDouble() + " " + bucket.get("count"))
                .containsExactly("4.0 1", "8.0 2", 0x1p997 + " 1");

        String text = IntStream.rangeClosed(1, 1000).mapToObj(i -> i + "\n").collect(Collectors.joining());
        assertThat(run(text, "--no-header --json")
                        .json()
                        .at("/histograms/0/buckets")
                        .size())
                .isBetween(60, 160);
    }

    @Test
    void timesThatAChangeOfClocksRepeatsOrSkipsGetAWarning() throws IOException {
        String text = """
                timestamp,value
                2025-11-02 00:59:59,1
                2025-11-02 01:30:00,1
                2025-11-02 01:30:00-05:00,1
                2025-11-02 02:00:00,1
                2025-03-09 02:30:00,1
                """;
        assertThat(run(text, "--window 1h --zone America/New_York").success())
                .contains(
                        "5 rows counted, 2 with a warning",
                        "line 3: warning: \"2025-11-02 01:30:00\" is in the repeated hour of America/New_York, and was"
                                + " taken as 2025-11-02T05:30:00Z",
                        "line 6: warning: \"2025-03-09 02:30:00\" is in the skipped hour");
        assertThat(run(text, "--window 1h --json").json().get("rows").has("warnings"))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    --window 1d                          | 11-01T00:00 1, 11-02T00:00 2, 11-03T00:00 1
                    --window 1d --align 2020-01-01       | 11-01T04:00 1, 11-02T04:00 3
                    --window 1d --align 2030-07-01T06:00 | 11-01T10:00 2, 11-02T11:00 2
                    --window 7d --align 2025-01-05T00:00 | 10-26T04:00 1, 11-02T04:00 3
                    --window 9h --align 2025-11-02T00:15 | 11-01T10:15 1, 11-02T04:15 1, 11-02T13:15 1, 11-02T22:15 1
                    """)
    void alignedDaysFollowTheZoneThroughADayOf25Hours(String flags, String windows) throws IOException {
        String text = """
                timestamp,value
                2025-11-02 23:59:59,1
                2025-11-01 12:00:00,1
                2025-11-02 00:30:00,1
                2025-11-02 12:00:00,1
                """;
        assertThat(run(text, flags + " --zone America/New_York --json").json().get("histograms"))
                .map(each -> each.get("start").asText().substring(5, 16) + " " + each.get("count"))
                .containsExactly(windows.split(", "));
    }

    private static double sum(Outcome outcome) throws IOException {
        return outcome.json().at("/histograms/0/sum").asDouble();
    }

    private Outcome run(String text, String flags) throws IOException {
        Path file = Files.writeString(folder.resolve("input"), text);
        return Outcome.of(Stream.concat(Stream.of("histogram", file), Stream.of(flags.split(" ")))
                .toArray());
    }
}
