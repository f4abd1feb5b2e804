package io.gpuflux.bench;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** One run's timings as ratios, in Markdown and in JSON. */
final class Report {
    private static final double SPMV_TARGET = 3;

    final List<Timing> timings;
    final String machine = describeMachine();
    private final Map<String, Double> figures = new LinkedHashMap<>();

    Report(List<Timing> timings, Map<String, Double> probed) {
        this.timings = timings;
        List<Timing> products = Matrices.HEADLINE.stream()
                .flatMap(name -> ours("spmv-" + name).stream())
                .toList();
        if (products.size() == Matrices.HEADLINE.size()) {
            double logSum = products.stream()
                    .mapToDouble(timing -> Math.log(ratio(timing)))
                    .sum();
            figures.put(
                    "spmv: geometric mean of the ratios on " + Matrices.HEADLINE + ", target " + SPMV_TARGET,
                    Math.exp(logSum / products.size()));
        }
        for (String limit : List.of(Limits.COPY, Limits.TRANSFER)) {
            for (String workload : List.of("bins", "score-bins")) {
                addShare(limit, workload, OnGpuflux.DEFAULT, 1);
                addShare(limit, workload, OnGpuflux.OPENCL, 1);
            }
        }
        addShare(Limits.LAUNCH, "size-2^4", OnGpuflux.OPENCL, 1 << 4);
        figures.putAll(probed);
    }

    /** Compares a limit with what so many values of a workload take. */
    private void addShare(String limit, String workload, OnGpuflux.Setting setting, int values) {
        first(limit)
                .ifPresent(best -> find(workload, setting.label())
                        .ifPresent(timing -> figures.put(
                                workload + " on " + setting.backend() + ": % of the rate of " + limit,
                                100 * best.nanos() / (timing.nanos() * values))));
    }

    /** Returns how many times faster a contender is than its workload's fastest baseline. */
    double ratio(Timing timing) {
        return timings.stream()
                        .filter(other ->
                                other.workload() == timing.workload() && other.role() == Workload.Role.BASELINE)
                        .mapToDouble(Timing::nanos)
                        .min()
                        .orElse(Double.NaN)
                / timing.nanos();
    }

    Optional<Timing> ours(String workload) {
        return find(workload, OnGpuflux.DEFAULT.label());
    }

    String table() {
        StringBuilder table = new StringBuilder(machine + "\n\n");
        table.append("| Workload | Contender | ns per value | Spread | Ratio | Target | Heap bytes per value | |\n");
        table.append("| --- | --- | ---: | ---: | ---: | --- | ---: | --- |\n");
        for (Timing timing : timings) {
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %s | %.2f | %.0f%% | %.2f | %s | %.2f | %s |%n",
                    timing.workload().name,
                    timing.contender(),
                    timing.nanos(),
                    100 * timing.spread(),
                    ratio(timing),
                    verdict(timing),
                    timing.bytes(),
                    timing.note()));
        }
        table.append('\n');
        figures.forEach((name, value) -> table.append(String.format(Locale.ROOT, "- %s: %.2f%n", name, value)));
        return table.toString();
    }

    void writeJson(Path file) throws IOException {
        try (JsonGenerator json = new JsonFactory()
                .createGenerator(file.toFile(), JsonEncoding.UTF8)
                .useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeStringField("machine", machine);
            json.writeArrayFieldStart("timings");
            for (Timing timing : timings) {
                json.writeStartObject();
                json.writeStringField("workload", timing.workload().name);
                json.writeStringField("contender", timing.contender());
                json.writeNumberField("nanosPerValue", timing.nanos());
                json.writeNumberField("spread", timing.spread());
                json.writeNumberField("ratio", ratio(timing));
                json.writeNumberField("heapBytesPerValue", timing.bytes());
                json.writeStringField("target", verdict(timing));
                json.writeStringField("note", timing.note());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeObjectFieldStart("figures");
            for (Map.Entry<String, Double> figure : figures.entrySet()) {
                json.writeNumberField(figure.getKey(), figure.getValue());
            }
            json.writeEndObject();
            json.writeEndObject();
        }
    }

    private String verdict(Timing timing) {
        double target = timing.workload().target;
        if (target == 0 || !timing.contender().equals(OnGpuflux.DEFAULT.label())) {
            return "";
        }
        return target + (ratio(timing) >= target ? " met" : " MISSED");
    }

    private Optional<Timing> first(String workload) {
        return timings.stream()
                .filter(timing -> timing.workload().name.equals(workload))
                .findFirst();
    }

    private Optional<Timing> find(String workload, String contender) {
        return timings.stream()
                .filter(timing -> timing.workload().name.equals(workload)
                        && timing.contender().equals(contender))
                .findFirst();
    }

    private static String describeMachine() {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            return Runtime.getRuntime().availableProcessors() + " cores, Java " + Runtime.version()
                    + ", OpenCL devices " + scheduler.devices();
        }
    }
}
