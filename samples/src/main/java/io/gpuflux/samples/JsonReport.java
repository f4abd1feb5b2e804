package io.gpuflux.samples;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.samples.read.Tally;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** One JSON document, written a histogram at a time. */
final class JsonReport implements Report {
    private static final String OPENING = "{\"histograms\":[\n";

    private final PrintWriter out;
    private final Histogram listed;
    private boolean opened;

    /** Takes the bins whose buckets are listed. They may be coarser than those that give the percentiles. */
    JsonReport(PrintWriter out, Bins listed) {
        this.out = out;
        this.listed = Histogram.empty(listed);
    }

    @Override
    public void add(@Nullable Windowed<?> window, @Nullable String key, Histogram histogram) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        if (window != null) {
            json.put("start", window.start().toString()).put("end", window.end().toString());
        }
        if (key != null) {
            json.put("key", key);
        }
        json.put("count", histogram.total())
                .put("underflow", histogram.underflow())
                .put("overflow", histogram.overflow())
                .put("nan", histogram.nan())
                .put("sum", finite(histogram.sum()))
                .put("min", finite(histogram.min()))
                .put("max", finite(histogram.max()))
                .put("p50", finite(histogram.quantile(0.5)))
                .put("p90", finite(histogram.quantile(0.9)))
                .put("p99", finite(histogram.quantile(0.99)))
                .put("p99.9", finite(histogram.quantile(0.999)));
        ArrayNode buckets = json.putArray("buckets");
        for (Bucket bucket : listed.merge(histogram).buckets()) {
            buckets.addObject()
                    .put("lower", finite(bucket.lower()))
                    .put("upper", finite(bucket.upper()))
                    .put("count", bucket.count());
        }
        out.append(opened ? ",\n" : OPENING).append(json.toString()).flush();
        opened = true;
    }

    @Override
    public void finish(Tally tally, long late) {
        out.println((opened ? "\n" : OPENING) + "],\"rows\":" + tally.toJson().put("late", late) + "}");
    }

    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
