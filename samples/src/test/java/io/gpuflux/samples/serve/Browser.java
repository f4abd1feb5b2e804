package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuflux.samples.Machine;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Headless Chromium with one page, driven over its DevTools protocol. */
final class Browser implements AutoCloseable, WebSocket.Listener {
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final StringBuilder partial = new StringBuilder();
    private final Path log;
    private final Process process;
    private WebSocket socket;

    Browser(Path folder) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Machine.program("chromium"),
                "--headless",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + folder.resolve("profile"),
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        log = folder.resolve("log");
        ProcessBuilder chromium =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        chromium.environment().put("TMPDIR", folder.toString());
        process = chromium.start();
    }

    /** Shows a page in a viewport so many CSS pixels wide. The script runs before the page's own. */
    void open(String url, int width, String script) throws Exception {
        if (socket == null) {
            connect();
        }
        call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 860, "deviceScaleFactor", 1, "mobile", width < 700));
        JsonNode added = call("Page.addScriptToEvaluateOnNewDocument", Map.of("source", script));
        call("Page.navigate", Map.of("url", url));
        Machine.await(() -> evaluate("document.readyState + ' ' + location.href"), ("complete " + url)::equals);
        call(
                "Page.removeScriptToEvaluateOnNewDocument",
                Map.of("identifier", added.at("/result/identifier").asText()));
    }

    /** Saves the whole page as a PNG. */
    void screenshot(Path file) throws Exception {
        JsonNode size = call("Page.getLayoutMetrics", Map.of()).at("/result/cssContentSize");
        Map<String, ?> clip =
                Map.of("x", 0, "y", 0, "width", size.get("width"), "height", size.get("height"), "scale", 1);
        JsonNode reply = call("Page.captureScreenshot", Map.of("captureBeyondViewport", true, "clip", clip));
        Files.write(file, reply.at("/result/data").binaryValue());
    }

    private void connect() throws Exception {
        String address = Machine.await(() -> Files.readString(log), text -> text.contains("/devtools/"))
                .replaceFirst("(?s).*ws://([^/]+)/devtools/.*", "$1");
        JsonNode page = Machine.await(() -> firstPage(address), JsonNode::isObject);
        socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create(page.get("webSocketDebuggerUrl").asText()), this)
                .get(Running.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        call("Page.enable", Map.of());
    }

    /** Returns an expression's value as text; empty if it throws, as it may until the page has loaded. */
    String evaluate(String expression) throws Exception {
        return call("Runtime.evaluate", Map.of("expression", expression))
                .at("/result/result/value")
                .asText();
    }

    private JsonNode call(String method, Map<String, ?> parameters) throws Exception {
        socket.sendText(Running.JSON.writeValueAsString(Map.of("id", 1, "method", method, "params", parameters)), true)
                .get(Running.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        JsonNode reply = Running.JSON.readTree(nextReply());
        while (!reply.has("id")) {
            reply = Running.JSON.readTree(nextReply());
        }
        return reply;
    }

    private String nextReply() throws InterruptedException {
        return Objects.requireNonNull(
                replies.poll(Running.PATIENCE_MILLIS, TimeUnit.MILLISECONDS), "Chromium did not reply");
    }

    private static JsonNode firstPage(String address) throws Exception {
        for (JsonNode target : Running.JSON.readTree(Running.get("http://" + address + "/json"))) {
            if (target.get("type").asText().equals("page")) {
                return target;
            }
        }
        return Running.JSON.missingNode();
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
        partial.append(text);
        if (last) {
            replies.add(partial.toString());
            partial.setLength(0);
        }
        from.request(1);
        return null;
    }

    @Override
    public void close() throws InterruptedException {
        Machine.end(process);
    }
}
