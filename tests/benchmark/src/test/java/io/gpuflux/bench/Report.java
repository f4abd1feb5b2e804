package io.gpuflux.bench;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run's results as tables, in Markdown and in JSON. */
final class Report {
    private static final int DIGITS = 3;

    /** A cell is a string or a number. The first columns are text, and the rest stand to the right. */
    private record Table(String title, int textColumns, List<String> header, List<List<Object>> rows) {
        Table(String title, int textColumns, String header) {
            this(title, textColumns, List.of(header.split(" \\| ")), new ArrayList<>());
        }

        void add(Object... cells) {
            rows.add(List.of(cells));
        }
    }

    private final List<String> conditions;
    private final List<Table> tables;

    Report(List<String> conditions, Results results) {
        this.conditions = conditions;
        this.tables = Stream.of(ratios(results), times(results), firstRuns(results), limits(results), probes(results))
                .filter(table -> !table.rows.isEmpty())
                .toList();
    }

    String markdown() {
        StringBuilder text = new StringBuilder(String.join("\n", conditions) + "\n");
        for (Table table : tables) {
            text.append("\n## ").append(table.title).append("\n\n").append(line(table.header));
            text.append("|").append(" --- |".repeat(table.textColumns));
            text.append(" ---: |".repeat(table.header.size() - table.textColumns))
                    .append('\n');
            table.rows.forEach(row -> text.append(line(row)));
        }
        return text.toString();
    }

    /** Writes each table as an array, with an object for each row. */
    void writeJson(Path file) throws IOException {
        try (JsonGenerator json = new JsonFactory()
                .createGenerator(file.toFile(), JsonEncoding.UTF8)
                .useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeStringField("conditions", String.join(" ", conditions));
            for (Table table : tables) {
                json.writeArrayFieldStart(table.title);
                for (List<Object> row : table.rows) {
                    json.writeStartObject();
                    for (int column = 0; column < row.size(); column++) {
                        json.writeObjectField(table.header.get(column), row.get(column));
                    }
                    json.writeEndObject();
                }
                json.writeEndArray();
            }
            json.writeEndObject();
        }
    }

    private static Table ratios(Results results) {
        Table table = new Table(
                "Times faster than the peer",
                2,
                "Workload | Peer | No OpenCL, no flag | Its target | Vector API | Its target with the flag | OpenCL"
                        + " | Batches on OpenCL");
        for (Comparison comparison : Comparison.all(results)) {
            Comparison.Ratio onOpenCl = comparison.ratios().get(SetUp.OPENCL);
            table.add(
                    comparison.title(),
                    comparison.peer(),
                    ratio(comparison, SetUp.PLAIN),
                    verdict(comparison, SetUp.PLAIN),
                    ratio(comparison, SetUp.VECTOR),
                    verdict(comparison, SetUp.VECTOR),
                    ratio(comparison, SetUp.OPENCL),
                    onOpenCl == null ? "" : percent(onOpenCl.deviceShare()));
        }
        return table;
    }

    private static Object ratio(Comparison comparison, SetUp setUp) {
        Comparison.Ratio ratio = comparison.ratios().get(setUp);
        return ratio == null ? "" : ratio.value();
    }

    private static String verdict(Comparison comparison, SetUp setUp) {
        return comparison.ratios().containsKey(setUp)
                ? comparison
                        .isMet(setUp)
                        .map(met -> verdict(comparison.targets().get(setUp), met))
                        .orElse("")
                : "";
    }

    private static String verdict(double target, boolean met) {
        return BigDecimal.valueOf(target).stripTrailingZeros().toPlainString() + (met ? ", met" : ", missed");
    }

    private static Table times(Results results) {
        Table table = new Table(
                "For each value",
                2,
                "Workload | Contender | ns | CPU ns | Spread | Ratio to the baseline | Heap bytes | Batches on OpenCL");
        for (Results.Race race : results.races) {
            for (Timing timing : race.timings()) {
                table.add(
                        race.workload(),
                        timing.label(),
                        timing.nanos(),
                        timing.cpuNanos(),
                        percent(OptionalDouble.of(timing.spread())),
                        race.ratio(timing),
                        BigDecimal.valueOf(Math.round(100 * timing.bytes()), 2),
                        percent(Turn.deviceShare(timing.turns())));
            }
        }
        return table;
    }

    private static Table firstRuns(Results results) {
        Table table = new Table(
                "The first five runs of score and bins in a new JVM, in ms",
                1,
                "Contender | Making the scheduler | Run 1 | 2 | 3 | 4 | 5 | Median run | Total | Total CPU");
        for (FirstRuns runs : results.firstRuns) {
            List<Object> row = new ArrayList<>(List.of(runs.label(), Math.round(runs.start())));
            for (int run = 0; run < FirstRuns.RUNS; run++) {
                row.add(runs.run(run));
            }
            row.addAll(List.of(runs.medianRun(), runs.total(), runs.cpu()));
            table.add(row.toArray());
        }
        return table;
    }

    private static Table limits(Results results) {
        Table table =
                new Table("Shares of the machine's limits", 3, "Limit | Workload | Contender | Share of its rate");
        for (String limit : List.of(Limits.COPY, Limits.TRANSFER)) {
            addShares(table, results, limit, "bins", 1);
            addShares(table, results, limit, "score-bins", 1);
        }
        addShares(table, results, Limits.LAUNCH, "size-2^4", 1 << 4);
        return table;
    }

    /** Compares a limit with what so many values of a workload take where there is OpenCL. */
    private static void addShares(Table table, Results results, String limit, String workload, int values) {
        List<Timing> best = results.races.stream()
                .filter(race -> race.workload().equals(limit))
                .flatMap(race -> race.timings().stream())
                .toList();
        for (String label : List.of(OnGpuflux.WITH_OPENCL.label(), OnGpuflux.ONLY_OPENCL.label())) {
            results.race(workload, label)
                    .flatMap(race -> race.find(label))
                    .filter(ours -> !best.isEmpty())
                    .map(ours -> OptionalDouble.of(best.get(0).nanos() / (ours.nanos() * values)))
                    .ifPresent(share -> table.add(limit, workload, label, percent(share)));
        }
    }

    private static Table probes(Results results) {
        List<String> labels =
                results.probed.stream().map(Probes.Figure::label).distinct().toList();
        Table table = new Table("Start-up, latency and memory", 1, "Figure | " + String.join(" | ", labels));
        for (String name :
                results.probed.stream().map(Probes.Figure::name).distinct().toList()) {
            Object[] row = new Object[1 + labels.size()];
            Arrays.fill(row, "");
            row[0] = name;
            results.probed.stream()
                    .filter(figure -> figure.name().equals(name))
                    .forEach(figure -> row[1 + labels.indexOf(figure.label())] = cell(figure));
            table.add(row);
        }
        return table;
    }

    private static Object cell(Probes.Figure figure) {
        return Double.isNaN(figure.most())
                ? figure.value()
                : text(figure.value()) + "; target " + verdict(figure.most(), figure.value() <= figure.most());
    }

    private static String percent(OptionalDouble share) {
        return share.isPresent() ? Math.round(100 * share.getAsDouble()) + "%" : "";
    }

    private static String line(List<?> cells) {
        return cells.stream().map(Report::text).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String text(Object cell) {
        if (cell instanceof Double number && Double.isFinite(number)) {
            BigDecimal rounded = new BigDecimal(number).round(new MathContext(DIGITS));
            return rounded.setScale(rounded.scale() + DIGITS - rounded.precision())
                    .toPlainString();
        }
        return cell.toString();
    }
}
