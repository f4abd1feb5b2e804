package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Body;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a body and its epilogues as text for the holes that every kernel skeleton has. The skeleton gives each vector
 * of rows its inputs, its place {@code at} in the results, and how many of its {@code lanes} are real.
 */
final class BodyWriter {
    private final DevicePlan plan;
    private final ProgramSource.Role role;
    private final int width;
    private final OutputLayout output;
    private final Emitter emitted;
    private final Set<String> includes;
    private final Set<String> parameters = new LinkedHashSet<>();

    /** Adds the functions that the body calls to the library, and the resources that epilogues need to the includes. */
    BodyWriter(DevicePlan plan, ProgramSource.Role role, HelperLibrary library, Set<String> includes) {
        this.plan = plan;
        this.role = role;
        this.width = role.width();
        this.output = plan.output(role.counting());
        this.emitted = Emitter.emit(plan.body(role).nodes(), plan.body(role).roots(), width, library);
        this.includes = includes;
    }

    static Stream<Node.Lookup> lookups(Body body) {
        return body.nodes().stream().filter(Node.Lookup.class::isInstance).map(Node.Lookup.class::cast);
    }

    Substitutions write() {
        Body body = plan.body(role);
        addParameter("global const uchar *restrict in, global uchar *restrict out");
        addParameter(BufferLayout.DIMENSIONS.stream()
                .filter(dimension -> dimension != BufferLayout.Dimension.ONCE)
                .map(dimension -> "const int " + dimension.parameter)
                .collect(Collectors.joining(", ")));
        StringBuilder open = new StringBuilder();
        lookups(body).map(this::table).distinct().forEachOrdered(open::append);
        StringBuilder row = new StringBuilder(emitted.statements());
        StringBuilder close = new StringBuilder();
        for (Node node : body.nodes()) {
            if (node instanceof Node.Argument argument) {
                String type = ClTypes.name(argument.type(), 1);
                open.append("const " + type + " a" + argument.slot() + " = *(global const " + type + " *) "
                        + plan.input.scalar(argument.slot()) + ";\n");
            }
        }
        if (body.failed() != Node.NONE) {
            open.append(vector(Element.INT) + " failed = 0;\n");
            row.append("failed |= " + mask(body.failed()) + " & (LANES_" + width + " < lanes);\n");
            // The flag's place depends on the form of the output, which only the last kernel is written for.
            addParameter("const int flagAt");
            close.append(substitutions().with("flag", "(out + flagAt)").fill("flag.cl"));
        }
        for (Epilogue epilogue : plan.epilogues(role)) {
            open.append(epilogue.open(this));
            row.append(epilogue.row(this));
            close.append(epilogue.close(this));
        }
        return substitutions()
                .with("parameters", String.join(",\n", parameters))
                .with("open", open)
                .with("row", row)
                .with("close", close);
    }

    /** A resident table is a parameter. One of the batch lies in the input, and this returns its declaration. */
    private String table(Node.Lookup lookup) {
        String pointer = "global const " + ClTypes.name(lookup.element(), 1) + " *";
        String name = Emitter.table(lookup.table());
        if (plan.key.batchTables().contains(lookup.table())) {
            return pointer + name + " = (" + pointer + ") " + plan.input.table(lookup.table()) + ";\n";
        }
        addParameter(pointer + "restrict " + name);
        return "";
    }

    Geometry geometry() {
        return plan.geometry;
    }

    Substitutions substitutions() {
        return Substitutions.at(width);
    }

    /** Declares parameters, unless the kernel has them. A launch supplies them by their names. */
    void addParameter(String declarations) {
        parameters.add(declarations);
    }

    /** Has a resource stand once in the program, before the kernels. */
    void include(String resource) {
        includes.add(resource);
    }

    String value(int node) {
        return emitted.value(node);
    }

    /** Returns a boolean node as ints that are 0 where it is false. */
    String mask(int node) {
        return emitted.mask(node, Type.INT);
    }

    String vector(Element element) {
        return ClTypes.name(element, width);
    }

    String address(Section section) {
        return output.layout().address(section);
    }

    /** Stores each lane in its row of a section. After a matrix the lanes are different vectors', which lie apart. */
    String store(Element element, Section section, String value) {
        return plan.readsColumns(role.pass())
                ? storeVector(element, address(section), value)
                : scatter(element, address(section), value);
    }

    /** Stores each lane in its own vector's row. It is for a product's kernel. */
    String scatter(Element element, String address, String value) {
        return substitutions()
                .with("type", ClTypes.name(element, 1))
                .with("to", address)
                .with("value", value)
                .fill("scatter.cl");
    }

    /** Stores the lanes side by side. */
    String storeVector(Element element, String address, String value) {
        return "((global " + vector(element) + " *) " + address + ")[at / " + width + "] = " + value + ";\n";
    }
}
