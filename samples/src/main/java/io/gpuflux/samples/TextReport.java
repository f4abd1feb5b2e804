package io.gpuflux.samples;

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
        StringJoiner line = new StringJoiner(", ");
        line.add((tally.taken() - late) + " rows counted");
        if (tally.empty() > 0) {
            line.add(tally.empty() + " with an empty value left out");
        }
        if (late > 0) {
            line.add(late + " too late for their windows left out (raise or drop --lateness)");
        }
        if (tally.refused() > 0) {
            line.add(tally.refused() + " refused");
        }
        tally.earliest()
                .ifPresent(first ->
                        line.add("from " + first + " to " + tally.latest().orElseThrow()));
        out.println(line);
        tally.problems().forEach(problem -> out.println(file + ", line " + problem.line() + ": " + problem.reason()));
    }
}
