package io.gpuflux.samples.serve;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuflux.histogram.Samples;
import io.gpuflux.samples.read.BadInput;
import io.gpuflux.samples.read.Gzip;
import io.gpuflux.samples.read.ReadOptions;
import io.gpuflux.samples.read.Row;
import io.gpuflux.samples.read.Rows;
import io.gpuflux.samples.read.Tally;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Reads one request into the pipeline, on a thread that may block. Every row that it reports as taken gets counted. */
final class Post {
    static final String COMPRESSED_DOUBLES =
            "raw doubles must not be compressed, and text needs a type such as text/csv";
    private static final int BLOCK = 4096;

    private final Pipeline pipeline;
    private final Keys admission;
    private final Tally tally = Tally.lenient();
    private final String[] keys = new String[BLOCK];
    private final long[] times = new long[BLOCK];
    private final double[] values = new double[BLOCK];
    private int size;
    private long pooled;

    Post(Pipeline pipeline, Keys admission) {
        this.pipeline = pipeline;
        this.admission = admission;
    }

    Reply read(Flux<byte[]> chunks, boolean binary, Map<String, String> query) {
        // Rows go on before each wait for the client, so that those of a slow stream show at once.
        try (InputStream body = new BufferedInputStream(new Body(chunks, this::flush))) {
            if (binary && Gzip.isNext(body)) {
                return Reply.refusal(UNSUPPORTED_MEDIA_TYPE, "the body is gzip; " + COMPRESSED_DOUBLES);
            }
            Rows rows = binary
                    ? Rows.ofDoubles(body, query.getOrDefault("key", ""), tally)
                    : Rows.ofText(body, ReadOptions.ofQuery(query), tally);
            for (Row row = rows.next(); row != null; row = rows.next()) {
                add(row);
            }
            return new Reply(tally.taken() == 0 && tally.refused() > 0 ? BAD_REQUEST : OK, account());
        } catch (Body.CutOff cutOff) {
            return stopped(cutOff.status(), cutOff.getMessage());
        } catch (BadInput bad) {
            return stopped(BAD_REQUEST, "line " + bad.line() + ": " + bad.getMessage());
        } catch (EOFException e) {
            return stopped(BAD_REQUEST, "the gzip data is cut short");
        } catch (IOException | IllegalArgumentException e) {
            return stopped(BAD_REQUEST, e.getMessage());
        } finally {
            flush();
        }
    }

    private void add(Row row) {
        keys[size] = admission.admit(row.key());
        times[size] = row.epochMillis();
        values[size] = row.value();
        pooled += keys[size].equals(Keys.OTHER) ? 1 : 0;
        if (++size == BLOCK) {
            flush();
        }
    }

    private void flush() {
        if (size == 0) {
            return;
        }
        Samples<String> block =
                Samples.of(Arrays.copyOf(keys, size), Arrays.copyOf(times, size), Arrays.copyOf(values, size));
        size = 0;
        try {
            pipeline.add(block);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while adding samples", e);
        }
    }

    private Reply stopped(HttpResponseStatus status, @Nullable String cause) {
        return new Reply(status, account().put("error", cause));
    }

    private ObjectNode account() {
        return tally.toJson().put("pastKeyLimit", pooled);
    }
}
