package io.gpuflux.samples.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.samples.Machine;
import io.gpuflux.scheduler.Backend;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The page in Chromium. It leaves a picture at each width in {@code target}. */
class PageTest {
    private static final int DESKTOP = 1200;
    private static final int PHONE = 390;
    private static final String LONG_KEY = "eu-west-1.payments.internal.example.com/api/v2/accounts/transactions/";
    private static final String STATUS = "document.getElementById('status').textContent";
    private static final String FADED = "getComputedStyle(document.querySelector('main')).opacity < 1";
    private static final String TOTAL = "document.getElementById('total').textContent";
    private static final String ROW =
            "[...document.getElementById('keys').rows[0].cells].map(c => c.textContent).join('|')";
    private static final String HAS_HOT_CELL = """
            { const heat = document.getElementById('heat');
              heat.getContext('2d').getImageData(0, 0, heat.width, heat.height).data
                  .some((red, i, rgba) => i % 4 == 0 && red > 240 && rgba[i + 1] > 220 && rgba[i + 2] < 60) }""";

    private static Browser browser;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        browser = new Browser(folder);
    }

    @AfterAll
    static void stop() throws Exception {
        if (browser != null) {
            browser.close();
        }
    }

    @Test
    void chromiumSeesThePageUpdate() throws Exception {
        try (Running running = new Running(Backend.JVM, ServeCommand.defaultBounds(), 2, false)) {
            open(running.url("/"), DESKTOP);
            Machine.await(() -> browser.evaluate(TOTAL), "0"::equals);
            assertThat(browser.evaluate(HAS_HOT_CELL)).isEqualTo("false");
            assertThat(browser.evaluate("document.body.innerText")).contains("No samples yet", "histogram(", "The JVM");

            running.post("key,value\n<b>bold</b>,40\n<b>bold</b>,40\n");
            Machine.await(() -> browser.evaluate(TOTAL), "2"::equals);
            assertThat(browser.evaluate(ROW)).startsWith("<b>bold</b>|40|40|40|2|");
            assertThat(text()).doesNotContain("limit", "(other)");

            running.post("key,value\n" + "slow,900\n".repeat(1000));
            Machine.await(() -> browser.evaluate(TOTAL), "1,002"::equals);
            assertThat(browser.evaluate(ROW)).startsWith("slow|900|900|900|1,000|");
            assertThat(browser.evaluate(HAS_HOT_CELL)).isEqualTo("true");
            assertThat(browser.evaluate("performance.getEntriesByType('resource').map(r => r.name).join(' ')")
                            .split(" "))
                    .allMatch(url -> url.startsWith(running.url("/")));

            running.post("key,value\nthird,1\nfourth,1\n");
            Machine.await(() -> browser.evaluate(TOTAL), "1,004"::equals);
            assertThat(text()).contains("limit of 2 keys has been reached", "as (other), which has 2 of the samples");
            assertThat(browser.evaluate("document.getElementById('key-count').textContent"))
                    .isEqualTo("2");
            assertThat(Running.JSON
                            .readTree(Running.get(running.url("/state")))
                            .get("accepted")
                            .asLong())
                    .isEqualTo(1004);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {DESKTOP, PHONE})
    void twoMinutesWithAnIncidentAndStrayValuesReadWell(int width) throws Exception {
        try (StagedService service = new StagedService(4)) {
            Random random = new Random(1);
            for (int second = 0; second < Board.SECONDS; second++) {
                service.add(
                        second,
                        "database",
                        second == 59
                                ? DoubleStream.generate(() -> 900).limit(100).toArray()
                                : around(4, random));
                service.add(second, LONG_KEY + "create", around(20, random));
                service.add(second, LONG_KEY + "cancel", around(20, random));
                service.add(second, "sensor", second == 20 ? 1e300 : second == 30 ? 1e-300 : second == 40 ? -1 : 3);
                service.add(second, "late " + second, 7);
            }
            service.count();
            open(service.url(), width);
            browser.screenshot(Files.createDirectories(Path.of("target")).resolve("page-" + width + ".png"));

            assertThat(browser.evaluate("probe.cutOff()")).as("what is cut off").isEmpty();
            assertThat(browser.evaluate("probe.collisions()"))
                    .as("labels that collide")
                    .isEmpty();
            assertThat(browser.evaluate("probe.labels('throughput')")).contains("now", "−60 s", "−120 s");
            assertThat(browser.evaluate("probe.labels('heat')")).contains("> 1.02K", "≤ 0", "< ", "|10|", "|100|");
            assertThat(Double.parseDouble(browser.evaluate("probe.heatCoverage()")))
                    .isGreaterThan(0.25);
            assertThat(browser.evaluate("probe.outlierMarks()")).isEqualTo("3");
            assertThat(browser.evaluate("probe.rows()").lines())
                    .hasSize(5)
                    .satisfies(rows -> assertThat(rows.get(0)).isEqualTo("sensor|3|3|3|10|1e300|100 s ago|now"))
                    .satisfies(rows ->
                            assertThat(rows.get(1)).matches("database(\\|\\d[^|]*){3}\\|1,000\\|900\\|61 s ago\\|now"));
            assertThat(text())
                    .contains(LONG_KEY + "create", LONG_KEY + "cancel", "its last 10 seconds", "limit of 4 keys");
        }
    }

    /** Here the stray is a quarter of all samples, so no percentile would cut it off. */
    @Test
    void aStrayAmongFewSamplesGoesToTheStripToo() throws Exception {
        try (StagedService service = new StagedService(4)) {
            service.add(0, "api", 10, 20, 40, 1e300);
            service.count();
            open(service.url(), DESKTOP);

            assertThat(browser.evaluate("probe.labels('heat')")).contains("> 45.3", "|10|", "|20|", "|40|");
            assertThat(browser.evaluate("probe.outlierMarks()")).isEqualTo("1");
        }
    }

    @Test
    void aKeyThatHasLongBeenSilentGoesLastWhateverItsPeak() throws Exception {
        try (StagedService service = new StagedService(4)) {
            service.add(0, "old", 900);
            service.add(300, "new", 5);
            service.count();
            open(service.url(), DESKTOP);

            assertThat(browser.evaluate("probe.rows()").lines())
                    .containsExactly("new|5|5|5|1|5|now|now", "old|900|900|900|1|900|5 min ago|5 min ago");
        }
    }

    @Test
    void itIsLiveOnlyWhileTheServiceAnswersAndCounts() throws Exception {
        try (StagedService service = new StagedService(4)) {
            service.add(0, "api", 1);
            open(service.url(), PHONE);
            assertThat(browser.evaluate(FADED)).isEqualTo("false");

            service.now += 30;
            awaitStatus("counting is 30 s behind");

            service.gate = new CompletableFuture<>();
            awaitStatus("no answer for \\d+ s");
            assertThat(browser.evaluate(FADED)).isEqualTo("true");
            assertThat(browser.evaluate("probe.cutOff()")).isEmpty();

            service.count();
            service.gate.complete(null);
            awaitStatus("live");
        }
        awaitStatus("no connection");
    }

    @Test
    void theDemoFeedsThePage() throws Exception {
        try (Running running = new Running(Backend.JVM, ServeCommand.defaultBounds(), 10, true)) {
            Machine.await(
                    () -> Running.JSON
                            .readTree(Running.get(running.url("/state")))
                            .findValuesAsText("name"),
                    keys -> keys.contains("checkout") && keys.contains("database"));
        }
    }

    private static void open(String url, int width) throws Exception {
        browser.open(url, width, IOUtils.toString(PageTest.class.getResource("probe.js"), StandardCharsets.UTF_8));
        awaitStatus("live");
    }

    private static void awaitStatus(String pattern) throws Exception {
        Machine.await(() -> browser.evaluate(STATUS), status -> status.matches(pattern));
    }

    private static String text() throws Exception {
        return browser.evaluate("document.body.innerText");
    }

    private static double[] around(double median, Random random) {
        return DoubleStream.generate(() -> median * Math.exp(0.3 * random.nextGaussian()))
                .limit(100)
                .toArray();
    }
}
