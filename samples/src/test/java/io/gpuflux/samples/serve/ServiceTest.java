package io.gpuflux.samples.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuflux.histogram.Bins;
import io.gpuflux.samples.Machine;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

class ServiceTest {
    @Test
    void takesEachFormatAndAccountsForEveryRow() throws Exception {
        try (Running running = new Running()) {
            JsonNode csv = running.post("Key;Value\na;1,5\na;\na;x\nb;2\n");
            assertThat(csv.toString())
                    .isEqualTo("{\"taken\":2,\"empty\":1,\"refused\":1,\"problems\":[{\"line\":4,"
                            + "\"reason\":\"\\\"x\\\" is not a number\"}],\"pastKeyLimit\":0,\"status\":200}");
            running.post("", "application/x-ndjson", Service.utf8("{\"key\":\"a\",\"value\":3}"));
            ByteBuffer raw = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);
            running.post(
                    "?key=b",
                    "application/octet-stream",
                    raw.putDouble(4).putDouble(8).array());

            assertThat(running.awaitMetrics(5))
                    .contains(
                            "samples_sum{key=\"a\"} 4.5",
                            "samples_sum{key=\"b\"} 14.0",
                            "samples_bucket{key=\"a\",le=\"1.25\"} 0",
                            "samples_bucket{key=\"a\",le=\"1.5\"} 1",
                            "gpuflux_batches_total{device=\"jvm\"");
        }
    }

    @Test
    void badRequestsLeaveThePipelineRunning() throws Exception {
        try (Running running = new Running()) {
            assertRefused(running.post("a,b\n" + "1,2\n".repeat(2_000_000)), 400, "line 1: no column \"value\"");
            assertRefused(running.post(""), 400, "no header");
            assertRefused(running.post("value\n\"1"), 400, "line 2: a quote is not closed");
            assertRefused(running.post("?dates=iso", "text/csv", new byte[1]), 400, "day-first or month-first");
            assertRefused(running.post("", "multipart/form-data", new byte[1]), 415, "--data-binary");
            assertThat(running.post("value\nx").get("status").asInt()).isEqualTo(400);
            // A client that goes away in the middle of a row leaves only its whole rows.
            try (Socket gone = open(running, 1000, "value\n1\n234")) {
                running.awaitMetrics(1);
                assertThat(gone.getInputStream().available()).isZero();
            }
            running.post("value\n1e308\n-1e308\n4.9e-324\nNaN\n0\n");
            running.awaitMetrics(5);
            assertThat(running.service.stop(Duration.ofMinutes(1))).isEqualTo(6);
        }
    }

    @Test
    void wildTimesAndFloodsOfKeysDoNotTouchOtherClients() throws Exception {
        try (Running running = new Running(Backend.JVM, Bins.upperBounds(1), 2, false)) {
            running.post("key,timestamp,value\nsane,2024-01-01,1\nwild,2400-01-01,1\nwild,1700-01-01,1\n");
            JsonNode flood = running.post("key,value\nx,1\ny,1\nz,1\n");
            running.post("key,timestamp,value\nsane,2024-01-01,1\n");

            assertThat(flood.get("pastKeyLimit").asInt()).isEqualTo(3);
            assertThat(running.awaitMetrics(7))
                    .contains("count{key=\"sane\"} 2", "count{key=\"wild\"} 2", "count{key=\"(other)\"} 3");
        }
    }

    @Test
    void manyOpenPostsAllMoveAndAreToldHowFarTheyGotAtAStop() throws Exception {
        List<Socket> posts = new ArrayList<>();
        try (Running running = new Running()) {
            for (int i = 0; i < 100; i++) {
                posts.add(open(running, 100_000, "value\n" + "1\n".repeat(5000)));
            }
            running.awaitMetrics(500_000);
            assertThat(running.service.stop(Duration.ZERO)).isEqualTo(500_000);
            for (Socket post : posts) {
                assertThat(readToEnd(post))
                        .startsWith("HTTP/1.1 503")
                        .contains("\"taken\":5000,", "the service is stopping");
            }
        } finally {
            for (Socket post : posts) {
                post.close();
            }
        }
    }

    @Test
    void aStalledPipelineStopsTheSocketAndLosesNothing() throws Exception {
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            Pipeline pipeline = new Pipeline(scheduler, Bins.exponential(), Bins.upperBounds(1), 1, window -> {
                stalled.complete(null);
                release.join();
            });
            Ingest ingest = new Ingest(pipeline, new Keys(1), Duration.ofMinutes(5));
            DisposableServer server = serve(ingest);
            try (SocketChannel post = SocketChannel.open(new InetSocketAddress("127.0.0.1", server.port()))) {
                long length = 64 << 20;
                post.write(ByteBuffer.wrap(head(length, "application/octet-stream")));
                long sent = post.write(ByteBuffer.allocate(64));
                stalled.get(Running.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
                post.configureBlocking(false);

                sent += sendZeros(post, length - sent, 500);
                assertThat(sent).isLessThan(length);
                release.complete(null);
                assertThat(sendZeros(post, length - sent, Running.PATIENCE_MILLIS))
                        .isEqualTo(length - sent);
                Machine.await(() -> post.read(ByteBuffer.allocate(1000)), count -> count > 0);
                pipeline.finish();
                assertThat(pipeline.totals().byKey().get(Keys.DEFAULT).total()).isEqualTo(length / Double.BYTES);
            } finally {
                release.complete(null);
                ingest.finish(Duration.ZERO);
                server.disposeNow();
            }
        }
    }

    @Test
    void aRefusedClientGetsItsReplyWhetherItReadsAtOnceOrAfterSendingEverything() throws Exception {
        long length = 64 << 20;
        try (Running running = new Running()) {
            try (Socket live = open(running, length, "[\n1,\n")) {
                assertThat(new String(live.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 400");
            }
            for (String type : List.of("text/csv", "multipart/form-data")) {
                try (SocketChannel post =
                        SocketChannel.open(new InetSocketAddress("127.0.0.1", running.service.port()))) {
                    post.write(ByteBuffer.wrap(head(length, type)));
                    long rest = length - post.write(ByteBuffer.wrap(Service.utf8("[\n1,\n")));
                    post.configureBlocking(false);
                    assertThat(sendZeros(post, rest, Running.PATIENCE_MILLIS)).isEqualTo(rest);
                    post.configureBlocking(true);
                    post.socket().setSoTimeout(Running.PATIENCE_MILLIS);
                    assertThat(readToEnd(post.socket()))
                            .contains("connection: close", "\"error\"")
                            .endsWith("}\n");
                }
            }
        }
    }

    @Test
    void aRefusedUploadThatNeverEndsIsClosedAndASilentOneTimesOut() throws Exception {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            Pipeline pipeline = new Pipeline(scheduler, Bins.exponential(), Bins.upperBounds(1), 1, window -> {});
            Ingest ingest = new Ingest(pipeline, new Keys(1), Duration.ofSeconds(1));
            DisposableServer server = serve(ingest);
            try (Socket post = connect(server.port());
                    Socket silent = connect(server.port())) {
                silent.getOutputStream().write(Service.utf8(new String(head(1000, "text/csv"), UTF_8) + "value\n7\n8"));
                assertThat(readToEnd(silent))
                        .startsWith("HTTP/1.1 408")
                        .contains("connection: close", "\"taken\":1,", "nothing came for");
                post.getOutputStream().write(head(1000, "multipart/form-data"));
                assertThat(readToEnd(post)).startsWith("HTTP/1.1 415").endsWith("}\n");
            } finally {
                ingest.finish(Duration.ZERO);
                pipeline.finish();
                server.disposeNow();
            }
        }
    }

    @Test
    void aBrowserThatReadsNothingDoesNotHoldUpIngest() throws Exception {
        StringBuilder longKeys = new StringBuilder("key,value\n");
        for (int i = 0; i < 100; i++) {
            longKeys.append("k".repeat(190)).append(i).append(",1\n");
        }
        try (Running running = new Running();
                Socket browser = connect(running.service.port())) {
            running.post(longKeys.toString());
            running.awaitMetrics(100);
            // The replies, megabytes each for /metrics, are more than the sockets' buffers hold.
            String polls =
                    "GET /state HTTP/1.1\r\nHost: localhost\r\n\r\nGET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n";
            browser.getOutputStream().write(Service.utf8(polls.repeat(4)));
            Machine.await(browser.getInputStream()::available, bytes -> bytes > 0);

            // More blocks than the pipeline's queues hold.
            running.post("value\n" + "1\n".repeat(500_000));
            awaitOnPage(running, 500_100);

            int moreThanHasArrived = browser.getInputStream().available() + (5 << 20);
            assertThat(browser.getInputStream().readNBytes(moreThanHasArrived).length)
                    .isEqualTo(moreThanHasArrived);
        }
    }

    @ParameterizedTest
    @CsvSource({"7, 5.6e-17, 0.55", "10, 1e300, 0.07"})
    void aStrayValueLeavesThePercentilesAccurate(int scale, double stray, double percent) throws Exception {
        // The first value is far from the rest too, so that the extremes cannot rescue an estimate.
        StringBuilder csv = new StringBuilder("value\n20\n" + stray + "\n900\n");
        csv.append("130.03\n".repeat(900)).append("171.7\n".repeat(97));
        try (Running running = new Running(
                Backend.JVM, new Service.Settings(Running.LOOPBACK, List.of(), scale, Bins.upperBounds(1), 1, false))) {
            running.post(csv.toString());
            awaitOnPage(running, 1000);
            JsonNode percentiles =
                    Running.JSON.readTree(Running.get(running.url("/state"))).at("/board/keys/0/percentiles");
            assertThat(percentiles.get("p50").asDouble()).isCloseTo(130.03, withinPercentage(percent));
            assertThat(percentiles.get("p99").asDouble()).isCloseTo(171.7, withinPercentage(percent));
        }
    }

    private static void awaitOnPage(Running running, long samples) throws Exception {
        Machine.await(
                () -> Running.JSON
                        .readTree(Running.get(running.url("/state")))
                        .at("/board/total")
                        .asLong(),
                total -> total == samples);
    }

    private static DisposableServer serve(Ingest ingest) {
        Routes routes = new Routes(new OriginCheck(Running.LOOPBACK, List.of()), Duration.ofMillis(100))
                .post("/samples", ingest::read);
        return HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle(routes::handle)
                .bindNow();
    }

    private static Socket connect(int port) throws IOException {
        Socket socket = new Socket("127.0.0.1", port);
        socket.setSoTimeout(Running.PATIENCE_MILLIS);
        return socket;
    }

    private static String readToEnd(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    /** Sends until all is sent or the socket has taken nothing for so long. */
    private static long sendZeros(SocketChannel post, long length, long patienceMillis) throws IOException {
        ByteBuffer zeros = ByteBuffer.allocate(1 << 16);
        long sent = 0;
        try (Selector selector = Selector.open()) {
            post.register(selector, SelectionKey.OP_WRITE);
            while (sent < length && selector.select(key -> {}, patienceMillis) > 0) {
                sent += post.write(zeros.clear().limit((int) Math.min(zeros.capacity(), length - sent)));
            }
        }
        return sent;
    }

    private static Socket open(Running running, long length, String start) throws IOException {
        Socket socket = connect(running.service.port());
        socket.getOutputStream().write(head(length, "text/csv"));
        socket.getOutputStream().write(Service.utf8(start));
        return socket;
    }

    private static byte[] head(long length, String type) {
        return Service.utf8("POST /samples HTTP/1.1\r\nHost: localhost\r\nContent-Type: " + type
                + "\r\nContent-Length: " + length + "\r\n\r\n");
    }

    private static void assertRefused(JsonNode reply, int status, String cause) {
        assertThat(reply.get("status").asInt()).isEqualTo(status);
        assertThat(reply.get("error").asText()).contains(cause);
    }
}
