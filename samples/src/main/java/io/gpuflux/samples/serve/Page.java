package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.IOUtils;

/** The live page's files, and the JSON that it polls. */
final class Page {
    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * @param now the service's clock, in epoch seconds
     * @param span how many seconds of history the board keeps
     * @param accepted the samples given to the pipeline, which the board's total follows unless counting has stalled
     */
    record State(
            long now,
            int span,
            List<String> devices,
            long deviceBatches,
            long jvmBatches,
            String plan,
            long accepted,
            Keys.Usage keyUsage,
            Board.View board) {}

    private Page() {}

    static void addTo(Routes routes, Callable<State> state) {
        routes.get("/state", "application/json", () -> JSON.writeValueAsBytes(state.call()))
                .get("/", "text/html", resource("page.html"))
                .get("/page.css", "text/css", resource("page.css"));
        for (String script : List.of("page.js", "charts.js", "format.js")) {
            routes.get("/" + script, "text/javascript", resource(script));
        }
    }

    /** Reads a file now, so that a build while the service runs cannot take it away. */
    private static Callable<byte[]> resource(String name) {
        try {
            byte[] content = IOUtils.toByteArray(Page.class.getResource(name));
            return () -> content;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
