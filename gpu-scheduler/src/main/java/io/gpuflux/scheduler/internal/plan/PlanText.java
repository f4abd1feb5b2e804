package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.ExpressionText;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a plan's stages for people, one after another, with {@code x} for the value that passes through. */
public final class PlanText {
    private PlanText() {}

    /** Takes what the inputs are read from, which is nothing if they come as they are. */
    public static String of(Plan plan, List<?> origins) {
        List<String> columns = plan.inputs().size() == 1
                ? List.of("x")
                : IntStream.range(0, plan.inputs().size())
                        .mapToObj(column -> "x" + column)
                        .toList();
        return IntStream.range(0, origins.size())
                        .mapToObj(column -> "column " + columns.get(column) + ": " + origins.get(column) + "\n")
                        .collect(Collectors.joining())
                + of(plan.stages(), columns);
    }

    private static String of(List<Stage> stages, List<String> inputs) {
        StringBuilder text = new StringBuilder();
        List<String> columns = inputs;
        for (Stage stage : stages) {
            if (stage instanceof Stage.Map map) {
                text.append(ExpressionText.of(map.function().asWritten(), columns, "x = "));
                columns = List.of("x");
            } else if (stage instanceof Stage.Filter filter) {
                text.append(ExpressionText.of(filter.predicate().asWritten(), columns, "keep if "));
            } else if (stage instanceof Stage.Scan scan) {
                text.append(of(scan));
            } else if (stage instanceof Stage.Spmv spmv) {
                text.append("x = A x, where A is " + spmv.matrix() + "\n");
            } else if (stage instanceof Stage.Branch branch) {
                text.append("on the side:\n")
                        .append(of(branch.stages(), columns).indent(2));
            } else if (stage instanceof Stage.Group group) {
                text.append("count by " + group.by() + ", for each batch on its worker\n");
            } else if (stage instanceof Stage.Select) {
                text.append("list x with its index\n");
            } else if (stage instanceof Stage.Count) {
                text.append("count the rows\n");
            } else if (stage instanceof Stage.Summarize summarize) {
                text.append(summarize.ofEach() ? "stats of x, for each array\n" : "stats of x\n");
            } else {
                text.append(columns.stream().map(name -> "count " + name + "\n").collect(Collectors.joining()));
            }
        }
        return text.toString();
    }

    private static String of(Stage.Scan scan) {
        List<String> state = IntStream.range(0, scan.initial().size())
                .mapToObj(field -> "s" + field)
                .toList();
        List<String> arguments = Stream.concat(state.stream(), Stream.of("x")).toList();
        String step = ExpressionText.of(scan.step().asWritten(), arguments, String.join(", ", state) + " = ");
        return "scan, with a state for each position:\n"
                + (step + ExpressionText.of(scan.output().asWritten(), state, "x = ")).indent(2);
    }
}
