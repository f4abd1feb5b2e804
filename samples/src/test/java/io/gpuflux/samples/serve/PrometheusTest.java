package io.gpuflux.samples.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuflux.samples.Machine;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Prometheus server scrapes the service. */
class PrometheusTest {
    private static final Pattern ADDRESS = Pattern.compile("address=(127\\.0\\.0\\.1:[1-9]\\d*)");
    private static final int ROWS = 20_000;
    private static final String AWKWARD_KEY = "a\"} 1\n# \\ é";

    @Test
    void histogramQuantileAgreesWithThePostedData(@TempDir Path folder) throws Exception {
        String program = Machine.program("prometheus");
        Map<String, double[]> data = Map.of("api", lognormal(3), AWKWARD_KEY, lognormal(-2));
        try (Running running = new Running()) {
            Process prometheus = start(program, folder, running.service.port());
            try {
                StringBuilder csv = new StringBuilder("key,value\n");
                data.forEach((key, values) -> Arrays.stream(values)
                        .forEach(value -> csv.append('"' + key.replace("\"", "\"\"") + "\"," + value + "\n")));
                running.post(csv.toString());

                String address = address(folder);
                Map<String, Double> counts = Map.of("api", (double) ROWS, AWKWARD_KEY, (double) ROWS);
                Machine.await(() -> query(address, last("samples_count")), counts::equals);
                for (double q : new double[] {0.5, 0.9, 0.99}) {
                    Map<String, Double> estimates =
                            query(address, "histogram_quantile(" + q + ", " + last("samples_bucket") + ")");
                    data.forEach((key, sorted) -> assertThat(estimates.get(key))
                            .isCloseTo(sorted[(int) Math.ceil(q * ROWS) - 1], withinPercentage(3)));
                }
                assertThat(query(address, "sum(" + last("gpuflux_batches_total") + ")")
                                .get(""))
                        .isPositive();
            } finally {
                Machine.end(prometheus);
            }
        }
    }

    private static double[] lognormal(double mu) {
        Random random = new Random(1);
        return random.doubles(ROWS)
                .map(unused -> Math.exp(mu + random.nextGaussian()))
                .sorted()
                .toArray();
    }

    private static Process start(String program, Path folder, int target) throws IOException {
        Files.writeString(folder.resolve("prometheus.yml"), """
                scrape_configs:
                  - job_name: samples
                    scrape_interval: 1s
                    static_configs: [{targets: ['127.0.0.1:%s']}]
                """.formatted(target));
        return new ProcessBuilder(
                        program,
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=127.0.0.1:0")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    private static String address(Path folder) throws Exception {
        // The two lines come from different threads, in either order.
        String log = Machine.await(
                () -> Files.readString(folder.resolve("log")),
                text -> text.contains("is ready") && ADDRESS.matcher(text).find());
        return ADDRESS.matcher(log).results().findFirst().orElseThrow().group(1);
    }

    /** A scrape that takes over a second fails, and until the next one a plain selector finds nothing. */
    private static String last(String metric) {
        return "last_over_time(" + metric + "[5m])";
    }

    /** Returns the results by their key label. */
    private static Map<String, Double> query(String address, String query) throws Exception {
        String reply = Running.get("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        Map<String, Double> results = new HashMap<>();
        for (JsonNode series : Running.JSON.readTree(reply).at("/data/result")) {
            results.put(series.at("/metric/key").asText(), series.at("/value/1").asDouble());
        }
        return results;
    }
}
