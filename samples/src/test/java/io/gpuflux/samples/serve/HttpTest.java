package io.gpuflux.samples.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.histogram.Bins;
import io.gpuflux.samples.Machine;
import io.gpuflux.scheduler.Backend;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** What the service owes to HTTP, seen on the wire. Names in headers are only text: every socket is the test's own. */
class HttpTest {
    private static final String HOST = "Host: localhost:8080";
    private static final String DOUBLES = "Content-Type: application/octet-stream";
    private static final byte[] ROW = Service.utf8("key,value\ncafé,1\n");
    private static final byte[] NOTHING = {};

    /** The head, and the body with a character for each byte. */
    private record Response(String head, String body) {
        int status() {
            return Integer.parseInt(head.split(" ", 3)[1]);
        }
    }

    @Test
    void otherSitesAreRefusedAndTakeNoKey() throws Exception {
        try (Running running = new Running()) {
            for (String origin :
                    List.of("https://other.example", "null", "http://localhost:3000", "http://localhost")) {
                Response refused = post(running, ROW, HOST, "Origin: " + origin);
                assertThat(refused.status()).isEqualTo(403);
                assertThat(refused.body()).contains("Origin " + origin, "--public-url");
            }
            for (String host : List.of("other.example:8080", "localhost.example", "127.0.0.1.example", "192.0.2.1")) {
                assertThat(post(running, ROW, "Host: " + host, "Origin: http://" + host)
                                .status())
                        .isEqualTo(403);
                assertThat(send(running, "GET /state", NOTHING, "Host: " + host).body())
                        .contains("Host " + host, "--public-url");
            }
            List<String> own = List.of("localhost", "LocalHost.:1", "app.localhost:8080", "127.0.0.1:9", "[::1]:8080");
            for (String host : own) {
                assertThat(post(running, ROW, "Host: " + host, "Origin: http://" + host)
                                .status())
                        .isEqualTo(200);
            }
            assertThat(running.service.stop(Duration.ZERO)).isEqualTo(own.size());
        }
    }

    @Test
    void aPublicUrlServesAProxyThatKeepsTheHostOrRewritesIt() throws Exception {
        List<URI> urls = List.of(URI.create("https://Stats.example:443/live/"));
        try (Running running = new Running(
                Backend.JVM, new Service.Settings(Running.LOOPBACK, urls, 2, Bins.upperBounds(1), 1, false))) {
            assertThat(List.of(
                            post(running, ROW, "Host: stats.example", "Origin: https://stats.example"),
                            post(running, ROW, HOST, "Origin: https://stats.example"),
                            post(running, ROW, HOST, "Origin: https://stats.example:8443"),
                            post(running, ROW, "Host: other.example")))
                    .map(Response::status)
                    .containsExactly(200, 200, 403, 403);
        }
    }

    @Test
    void offLoopbackAnyHostIsTakenButNoForeignOrigin() throws IOException {
        OriginCheck check = new OriginCheck(new InetSocketAddress(0), List.of());
        DefaultHttpHeaders headers = new DefaultHttpHeaders();
        assertThat(check.objection(headers.set("Host", "box.example:8080"))).isEmpty();
        assertThat(check.objection(headers.set("Origin", "http://box.example:8080")))
                .isEmpty();
        assertThat(check.objection(headers.set("Origin", "http://other.example:8080")))
                .isPresent();

        InetAddress named = InetAddress.getByAddress("box.example", new byte[] {127, 0, 1, 1});
        assertThat(new OriginCheck(new InetSocketAddress(named, 0), List.of()).objection(headers.remove("Origin")))
                .isEmpty();
    }

    @Test
    void headIsGetWithoutTheBodyAndOtherMethodsAreToldWhatIsAllowed() throws Exception {
        try (Running running = new Running()) {
            for (String path : List.of("/", "/page.js", "/page.css", "/absent")) {
                for (String coding : List.of("Accept-Encoding: identity", "Accept-Encoding: gzip")) {
                    Response get = send(running, "GET " + path, NOTHING, HOST, coding);
                    assertThat(get.status()).isEqualTo(path.equals("/absent") ? 404 : 200);
                    assertThat(get.head())
                            .contains("content-length: " + get.body().length());
                    assertThat(send(running, "HEAD " + path, NOTHING, HOST, coding))
                            .isEqualTo(new Response(get.head(), ""));
                }
            }
            assertThat(send(running, "HEAD /metrics?a=b", NOTHING, HOST))
                    .returns(200, Response::status)
                    .returns("", Response::body);
            assertThat(send(running, "GET /samples", NOTHING, HOST).head()).contains(" 405 ", "allow: POST");
            assertThat(send(running, "PUT /samples", ROW, HOST).head()).contains(" 405 ", "allow: POST");
            assertThat(send(running, "POST /metrics", ROW, HOST).head()).contains(" 405 ", "allow: GET, HEAD");
            assertThat(List.of(send(running, "GET /%zz", NOTHING, HOST), send(running, "POST /a|b", ROW, HOST)))
                    .allMatch(
                            refused -> refused.status() == 400 && refused.body().contains("the path is malformed"));
            assertThat(running.service.stop(Duration.ZERO)).isZero();
        }
    }

    @Test
    void onlyTextMayBeCompressedAndOnlyWithGzip() throws Exception {
        ByteBuffer likeGzip = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);
        byte[] oneDouble = likeGzip.putLong(Double.doubleToLongBits(1) | 0x8b1f).array();
        try (Running running = new Running()) {
            assertThat(List.of(
                            post(running, gzip(oneDouble), HOST, DOUBLES),
                            post(running, gzip(ROW), HOST, DOUBLES),
                            post(running, gzip(oneDouble), HOST, DOUBLES, "Content-Encoding: gzip"),
                            post(running, ROW, HOST, "Content-Encoding: br"),
                            post(running, gzip(ROW), HOST, "Content-Encoding: gzip"),
                            post(running, oneDouble, HOST, DOUBLES)))
                    .map(Response::status)
                    .containsExactly(415, 415, 415, 415, 200, 200);
            assertThat(running.service.stop(Duration.ZERO)).isEqualTo(2);
        }
    }

    @Test
    void aDeclaredCharsetIsUsedAndMetricsAreCompressed() throws Exception {
        String text = new String(ROW, UTF_8);
        try (Running running = new Running()) {
            running.post("", "text/csv; charset=ISO-8859-1", text.getBytes(ISO_8859_1));
            running.post("", "text/csv;Charset=\"utf-16le\"; header=present", text.getBytes(UTF_16LE));
            running.post("?encoding=UTF-8", "text/csv; charset=ISO-8859-1", ROW);
            running.post("", "text/csv; charset=ISO-8859-1", Service.utf8("\uFEFF" + text));
            assertThat(running.post("", "text/csv; charset=morse", ROW).toString())
                    .contains("\"status\":415", "the charset morse is unknown");
            running.awaitMetrics(4);

            Response zipped = send(running, "GET /metrics", NOTHING, HOST, "Accept-Encoding: br, gzip;q=0.5");
            assertThat(zipped.head()).contains("content-encoding: gzip", "vary: accept-encoding");
            assertThat(new GZIPInputStream(
                            new ByteArrayInputStream(zipped.body().getBytes(ISO_8859_1))))
                    .asString(UTF_8)
                    .contains("samples_count{key=\"café\"} 4");
            assertThat(send(running, "GET /metrics", NOTHING, HOST, "Accept-Encoding: gzip; q=0.0, br")
                            .body())
                    .contains("samples_count");
        }
    }

    @Test
    void aPostDuringAStopIsToldWhenToTryAgain() throws Exception {
        try (Running running = new Running()) {
            FutureTask<Long> stop = new FutureTask<>(() -> running.service.stop(Duration.ofMinutes(1)));
            try (Socket open = new Socket("127.0.0.1", running.service.port())) {
                open.getOutputStream()
                        .write(Service.utf8(
                                "POST /samples HTTP/1.1\r\n" + HOST + "\r\nContent-Length: 99\r\n\r\nvalue\n1\n"));
                running.awaitMetrics(1);
                new Thread(stop).start();
                Response refused = Machine.await(() -> post(running, NOTHING, HOST), reply -> reply.status() != 400);
                assertThat(refused.head()).contains(" 503 ", "retry-after: 5");
            }
            assertThat(stop.get()).isEqualTo(1);
        }
    }

    private static Response post(Running running, byte[] body, String... headers) throws IOException {
        return send(running, "POST /samples", body, headers);
    }

    private static Response send(Running running, String request, byte[] body, String... headers) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", running.service.port())) {
            socket.setSoTimeout(Running.PATIENCE_MILLIS);
            socket.getOutputStream()
                    .write(Service.utf8(request + " HTTP/1.1\r\n" + String.join("\r\n", headers)
                            + "\r\nConnection: close\r\nContent-Length: " + body.length + "\r\n\r\n"));
            socket.getOutputStream().write(body);
            String[] parts = new String(socket.getInputStream().readAllBytes(), ISO_8859_1).split("\r\n\r\n", 2);
            return new Response(parts[0], parts[1]);
        }
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(bytes)) {
            zip.write(plain);
        }
        return bytes.toByteArray();
    }
}
