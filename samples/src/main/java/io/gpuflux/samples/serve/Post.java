package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuflux.histogram.Samples;
import io.gpuflux.samples.read.BadInput;
import io.gpuflux.samples.read.ReadOptions;
import io.gpuflux.samples.read.Row;
import io.gpuflux.samples.read.Rows;
import io.gpuflux.samples.read.Tally;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;
import reactor.core.publisher.Flux;

/** Reads one request into the pipeline, on a thread that may block. Every row that it reports as taken gets counted. */
final class Post {
    private static final int BLOCK = 4096;

    private final Pipeline pipeline;
    private final Keys admission;
    private final Tally tally = Tally.lenient();
    private final String[] keys = new String[BLOCK];
    private final long[] times = new long[BLOCK];
    private final double[] values = new double[BLOCK];
    private int size;
    private long pooled;

    record Reply(int status, ObjectNode json) {}

    Post(Pipeline pipeline, Keys admission) {
        this.pipeline = pipeline;
        this.admission = admission;
    }

    Reply read(Flux<byte[]> chunks, boolean binary, Map<String, String> query) {
        // Rows go on before each wait for the client, so that those of a slow stream show at once.
        try (InputStream body = new Body(chunks, this::flush)) {
            Rows rows = binary
                    ? Rows.ofDoubles(body, query.getOrDefault("key", ""), tally)
                    : Rows.ofText(body, ReadOptions.ofQuery(query), tally);
            for (Row row = rows.next(); row != null; row = rows.next()) {
                add(row);
            }
            return new Reply(tally.taken() == 0 && tally.refused() > 0 ? 400 : 200, account());
        } catch (BadInput bad) {
            return stopped("line " + bad.line() + ": " + bad.getMessage());
        } catch (EOFException e) {
            return stopped("the gzip data is cut short");
        } catch (IOException | IllegalArgumentException e) {
            return stopped(String.valueOf(e.getMessage()));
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

    private Reply stopped(String cause) {
        return new Reply(400, account().put("error", cause));
    }

    private ObjectNode account() {
        return tally.toJson().put("pastKeyLimit", pooled);
    }
}
