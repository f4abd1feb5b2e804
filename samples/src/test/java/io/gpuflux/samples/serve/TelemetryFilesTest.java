package io.gpuflux.samples.serve;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuflux.histogram.Bins;
import io.gpuflux.samples.Machine;
import io.gpuflux.samples.Outcome;
import io.gpuflux.scheduler.Backend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real files, through the command and through the service. */
class TelemetryFilesTest {
    private static final int BINS = 20;

    @Test
    void theCommandCountsAsNumPyDoes() throws IOException {
        List<String> lines = Files.readAllLines(Machine.data("expected/histograms.tsv"));
        assertThat(lines).hasSizeGreaterThan(1);
        for (String line : lines.subList(1, lines.size())) {
            String[] cell = line.split("\t");
            String even = String.join(",", cell[2], cell[3], cell[4]);
            JsonNode json = Outcome.of(
                            "histogram",
                            Machine.data("telemetry/" + cell[0]),
                            "--column",
                            cell[1],
                            "--even",
                            even,
                            "--json")
                    .json();
            assertThat(counts(json.at("/histograms/0")))
                    .map(Object::toString)
                    .containsExactly(String.join(" ", cell[5], cell[7], cell[6]).split(" "));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "azure-llm-conv.csv, GeneratedTokens, TIMESTAMP, 40",
        "azure-pg-latency-rw-long-B8ms.csv, value, starttime, 1",
        "azure-pg-latency-rw-short-B8ms.csv, value, starttime, 1",
        "nab-ec2_disk_write_bytes_1ef3de.csv, value, timestamp, 10000000",
        "nab-ec2_request_latency_system_failure.csv, value, timestamp, 3"
    })
    void theServiceCountsAsTheCommandDoes(String name, String column, String time, long width) throws Exception {
        Path file = Machine.data("telemetry/" + name);
        Machine.requireOpenCl();
        long rows = Files.readAllLines(file).size() - 1;
        String even = "0," + BINS * width + "," + BINS;
        JsonNode command = Outcome.of("histogram", file, "--column", column, "--time", time, "--even", even, "--json")
                .json();
        // A bucket up to and including the double below an edge is a half-open bin.
        double[] bounds = IntStream.rangeClosed(0, BINS)
                .mapToDouble(i -> Math.nextDown((double) i * width))
                .toArray();

        try (Running running = new Running(Backend.OPENCL, Bins.upperBounds(bounds), 1, false)) {
            JsonNode reply = running.post("?column=" + column + "&time=" + time, "text/csv", Files.readAllBytes(file));
            long[] cumulative = running.awaitMetrics(rows)
                    .lines()
                    .filter(line -> line.startsWith("samples_bucket"))
                    .mapToLong(Running::number)
                    .toArray();

            assertThat(IntStream.range(0, cumulative.length)
                            .mapToLong(i -> cumulative[i] - (i == 0 ? 0 : cumulative[i - 1])))
                    .isEqualTo(counts(command.at("/histograms/0")));
            for (String field : List.of("taken", "empty", "refused", "earliest", "latest")) {
                assertThat(reply.required(field)).isEqualTo(command.get("rows").get(field));
            }
            assertThat(running.scheduler.stats().kernelLaunches()).isPositive();
        }
    }

    @Test
    void aFileOutOfOrderWithThousandsOfKeysLosesNoRow() throws IOException {
        Path file = Machine.data("telemetry/azure-pg-latency-rw-short-B8ms.csv");
        JsonNode json = Outcome.of(
                        "histogram", file, "--key", "vm_id", "--time", "starttime", "--window", "1h", "--json")
                .json();
        assertThat(json.get("histograms").findValuesAsText("key")).hasSize(9286).doesNotHaveDuplicates();
        assertThat(json.at("/rows/late").asLong()).isZero();
    }

    private static List<Long> counts(JsonNode histogram) {
        List<Long> counts = new ArrayList<>(List.of(histogram.get("underflow").asLong()));
        histogram
                .get("buckets")
                .forEach(bucket -> counts.add(bucket.get("count").asLong()));
        counts.add(histogram.get("overflow").asLong());
        return counts;
    }
}
