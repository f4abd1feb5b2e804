package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;

/**
 * A body that is too long for one method, cut into runs of some hundred nodes. They pass values on in a <em>frame</em>,
 * which holds the bits of node i at index i. Each run is a class of its own, so no limit of the class file applies.
 */
final class Segments {
    private static final int NODES_IN_A_STEP = 512;

    interface Step {
        void run(long[] frame, long[] scalars, Object[] tables);
    }

    private final Step[] steps;

    /** Generates the steps that leave the roots in a frame that holds the inputs and the position. */
    Segments(List<Node> nodes, List<Integer> roots) {
        int[] lastUse = new int[nodes.size()];
        for (int id = 0; id < nodes.size(); id++) {
            for (int operand : nodes.get(id).operands()) {
                lastUse[operand] = id;
            }
        }
        roots.forEach(root -> lastUse[root] = nodes.size());
        List<Step> written = new ArrayList<>();
        for (int first = 0; first < nodes.size(); first += NODES_IN_A_STEP) {
            write(nodes, lastUse, first, Math.min(nodes.size(), first + NODES_IN_A_STEP), written);
        }
        steps = written.toArray(Step[]::new);
    }

    void run(long[] frame, long[] scalars, Object[] tables) {
        for (Step step : steps) {
            step.run(frame, scalars, tables);
        }
    }

    /** Writes code that puts what {@code value} pushes into the frame. */
    static void save(Assembler<?> code, Local frame, int id, Node node, Runnable value) {
        code.load(frame);
        code.push(id);
        value.run();
        Instructions.toBits(code, node.type());
        code.op(Opcodes.LASTORE);
    }

    private static void write(List<Node> nodes, int[] lastUse, int first, int end, List<Step> written) {
        Assembler<Step> code = new Assembler<>(Step.class);
        Local frame = code.parameter(0);
        List<Integer> exports = IntStream.range(first, end)
                .filter(id -> lastUse[id] >= end && !nodes.get(id).operands().isEmpty())
                .boxed()
                .toList();
        RowWriter row = new RowWriter(
                code,
                nodes,
                new Placement(nodes, id -> id >= first, exports, List.of()),
                new InFrame(code, nodes, frame, code.parameter(1), code.parameter(2)));
        exports.forEach(id -> save(code, frame, id, nodes.get(id), () -> row.push(id)));
        if (code.compilable()) {
            written.add(code.define());
        } else {
            int middle = (first + end) >>> 1;
            write(nodes, lastUse, first, middle, written);
            write(nodes, lastUse, middle, end, written);
        }
    }

    /** Reads each value from its array at the place where it is used. */
    record InFrame(Assembler<?> code, List<Node> nodes, Local frame, Local scalars, Local tables)
            implements RowWriter.Surroundings {
        @Override
        public void value(int id) {
            if (nodes.get(id) instanceof Node.Argument argument) {
                code.entry(scalars, argument.slot());
            } else {
                code.entry(frame, id);
            }
            Instructions.fromBits(code, nodes.get(id).type());
        }

        @Override
        public void table(Node.Lookup lookup) {
            code.entry(tables, lookup.table());
            code.cast(lookup.element().primitive().arrayType());
        }
    }
}
