package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Body;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A body and its sink as text for the holes that every kernel skeleton has. The skeleton gives each vector of rows its
 * inputs, its place {@code at} in the results, and how many of its {@code lanes} are real.
 */
final class BodyCode {
    private final Body body;
    private final OutputForm sink;
    private final Geometry geometry;
    private final Substitutions holes;
    private final Emitted emitted;
    private final boolean scattered;

    /** With {@code scattered}, the lanes belong to different vectors, whose results lie {@code allRows} apart. */
    BodyCode(
            Body body,
            OutputForm sink,
            Geometry geometry,
            Substitutions holes,
            HelperLibrary library,
            boolean scattered) {
        this.body = body;
        this.sink = sink;
        this.geometry = geometry;
        this.holes = holes;
        this.emitted = Emitter.emit(body.nodes(), body.roots(), holes.width(), library);
        this.scattered = scattered;
    }

    /** Returns the slots of the tables that a body reads, in the order of its kernel's parameters. */
    static List<Integer> tableSlots(Body body) {
        return body.nodes().stream()
                .filter(Node.Lookup.class::isInstance)
                .map(node -> ((Node.Lookup) node).table())
                .distinct()
                .toList();
    }

    Substitutions fill() {
        return holes.with(Map.of("tables", tables(), "open", open(), "row", row(), "close", close()));
    }

    private String tables() {
        return body.nodes().stream()
                .filter(Node.Lookup.class::isInstance)
                .map(Node.Lookup.class::cast)
                .map(lookup -> ",\n        global const " + ClTypes.name(lookup.element(), 1) + " *restrict t"
                        + lookup.table())
                .distinct()
                .collect(Collectors.joining());
    }

    private String open() {
        String arguments = body.nodes().stream()
                .filter(Node.Argument.class::isInstance)
                .map(node -> argument((Node.Argument) node))
                .collect(Collectors.joining());
        return arguments + (canFail() ? vector(Type.INT) + " failed = 0;\n" : "") + tally("tally-open.cl");
    }

    private String row() {
        String flag = canFail()
                ? "failed |= " + emitted.mask(body.failed(), Type.INT) + " & (LANES_" + holes.width() + " < lanes);\n"
                : "";
        return emitted.statements()
                + flag
                + switch (sink) {
                    case VECTORS -> store(valueType(), "target", value(0));
                    case ARRAYS -> store(valueType(), "RESULTS", value(0)) + kept();
                    case BUCKETS -> eachColumn(this::buckets);
                    case COUNTS -> tally("tally.cl");
                };
    }

    private String close() {
        return (canFail() ? holes.fill("flag.cl") : "") + tally("tally-close.cl");
    }

    private static String argument(Node.Argument argument) {
        String type = ClTypes.name(argument.type(), 1);
        return "const " + type + " a" + argument.slot() + " = *(global const " + type + " *) (in + "
                + argument.slot() * Long.BYTES + ");\n";
    }

    private String kept() {
        if (new Ends(body).kept() == Node.NONE) {
            return "";
        }
        String bytes =
                "convert_" + vector(Type.BOOLEAN) + "(" + emitted.mask(new Ends(body).kept(), Type.INT) + " & 1)";
        return store(Type.BOOLEAN, "RESULTS + stride * sizeof(" + ClTypes.name(valueType(), 1) + ")", bytes);
    }

    private String buckets(int column) {
        int columns = new Ends(body).codes().size();
        return store(Type.DOUBLE, "RESULTS + stride * " + column * Double.BYTES + "L", value(column))
                + store(
                        Type.INT,
                        "RESULTS + stride * " + (columns * Double.BYTES + column * Integer.BYTES) + "L",
                        emitted.value(new Ends(body).codes().get(column)));
    }

    private String store(Type type, String to, String value) {
        return scattered
                ? holes.with(Map.of("type", ClTypes.name(type, 1), "to", to, "value", value))
                        .fill("scatter.cl")
                : "((global " + vector(type) + " *) (" + to + "))[at / " + holes.width() + "] = " + value + ";\n";
    }

    private String tally(String snippet) {
        if (sink != OutputForm.COUNTS) {
            return "";
        }
        return eachColumn(column -> holes.with(Map.of(
                        "c", column,
                        "columns", new Ends(body).codes().size(),
                        "private", geometry.counters() == Counters.PRIVATE ? 1 : 0,
                        "local", geometry.counters() == Counters.LOCAL ? 1 : 0,
                        "copies", geometry.copies(),
                        "value", value(column),
                        "code", emitted.value(new Ends(body).codes().get(column))))
                .fill(snippet));
    }

    private String eachColumn(Function<Integer, String> text) {
        return IntStream.range(0, new Ends(body).codes().size())
                .boxed()
                .map(text)
                .collect(Collectors.joining());
    }

    private boolean canFail() {
        return body.failed() != Node.NONE;
    }

    private Type valueType() {
        return body.nodes().get(new Ends(body).values().get(0)).type();
    }

    private String value(int column) {
        return emitted.value(new Ends(body).values().get(column));
    }

    private String vector(Type type) {
        return ClTypes.name(type, holes.width());
    }
}
