package io.gpuflux.samples.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.samples.Machine;
import io.gpuflux.scheduler.Backend;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageTest {
    private static final String TOTAL = "document.getElementById('total').textContent";
    private static final String ROW =
            "[...document.getElementById('keys').rows[0].cells].map(c => c.textContent).join('|')";
    private static final String HAS_HOT_CELL = """
            { const heat = document.getElementById('heat');
              heat.getContext('2d').getImageData(0, 0, heat.width, heat.height).data
                  .some((red, i, rgba) => i % 4 == 0 && red > 240 && rgba[i + 1] > 220 && rgba[i + 2] < 60) }""";

    @Test
    void chromiumSeesThePageUpdate(@TempDir Path folder) throws Exception {
        try (Browser browser = new Browser(folder);
                Running running = new Running()) {
            browser.open(running.url("/"));
            Machine.await(() -> browser.evaluate(TOTAL), "0"::equals);
            assertThat(browser.evaluate(HAS_HOT_CELL)).isEqualTo("false");
            assertThat(browser.evaluate("document.body.innerText")).contains("No samples yet", "histogram(", "The JVM");

            running.post("key,value\n<b>bold</b>,40\n<b>bold</b>,40\n");
            Machine.await(() -> browser.evaluate(TOTAL), "2"::equals);
            assertThat(browser.evaluate(ROW)).startsWith("<b>bold</b>|40|40|40|2|");

            running.post("key,value\n" + "slow,900\n".repeat(1000));
            Machine.await(() -> browser.evaluate(TOTAL), "1,002"::equals);
            assertThat(browser.evaluate(ROW)).startsWith("slow|900|900|900|1,000|");
            assertThat(browser.evaluate(HAS_HOT_CELL)).isEqualTo("true");
            assertThat(browser.evaluate("performance.getEntriesByType('resource').map(r => r.name).join(' ')")
                            .split(" "))
                    .allMatch(url -> url.startsWith(running.url("/")));
        }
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
}
