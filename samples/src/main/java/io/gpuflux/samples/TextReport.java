package io.gpuflux.samples;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.samples.read.BadInput;
import io.gpuflux.samples.read.Tally;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A bar chart for a whole file, or a line for each window and key. */
record TextReport(PrintWriter out, String file, boolean split) implements Report {
    @Override
    public void add(@Nullable Windowed<?> window, @Nullable String key, Histogram histogram) {
        if (!split) {
            Chart.print(histogram, out);
            return;
        }
        StringJoiner line = new StringJoiner("  ");
        if (window != null) {
            line.add(window.start().toString());
        }
        if (key != null) {
            line.add(key.isEmpty() ? "(no key)" : BadInput.printable(key));
        }
        out.println(line.add(Chart.summary(histogram)));
        if (histogram.scale().isEmpty()) {
            String counts =
                    Arrays.stream(histogram.counts()).mapToObj(Long::toString).collect(Collectors.joining(" "));
            out.println("  underflow " + histogram.underflow() + "  counts " + counts + "  overflow "
                    + histogram.overflow());
        } else if (histogram.underflow() + histogram.overflow() > 0) {
            out.println("  underflow " + histogram.underflow() + "  overflow " + histogram.overflow());
        }
    }

    @Override
    public void finish(Tally tally, long late) {
        JsonNode rows = tally.toJson();
        StringJoiner line = new StringJoiner(", ");
        line.add((tally.taken() - late) + " rows counted");
        mention(line, "in %s", rows.path("unit"));
        mention(line, "%s with an empty value left out", rows.path("empty"));
        mention(line, "%s left out as comments", rows.path("comments"));
        if (late > 0) {
            line.add(late + " too late for their windows left out (raise or drop --lateness)");
        }
        mention(line, "%s refused", rows.path("refused"));
        mention(line, "%s with a warning", rows.path("warned"));
        if (rows.has("earliest")) {
            line.add("from " + rows.get("earliest").asText() + " to "
                    + rows.get("latest").asText());
        }
        out.println(line);
        list(rows.path("problems"), "");
        list(rows.path("warnings"), "warning: ");
    }

    private static void mention(StringJoiner line, String phrase, JsonNode field) {
        if (field.isTextual() || field.asLong() > 0) {
            line.add(phrase.replace("%s", field.asText()));
        }
    }

    private void list(JsonNode problems, String kind) {
        for (JsonNode problem : problems) {
            out.println(file + ", line " + problem.get("line") + ": " + kind
                    + problem.get("reason").asText());
        }
    }
}
