package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;

/**
 * Writes the frame of a {@link Loop}. A subclass writes what is inside, for one row or one vector of rows:
 *
 * <pre>{@code
 * arrays and scalars into locals;
 * open();
 * for (int row = 0; row < rows; row += stride) { iteration(); }
 * each flag into its scalar;
 * }</pre>
 */
abstract sealed class LoopWriter permits ScalarLoopWriter, VectorLoopWriter {
    final Assembler<Loop> code;
    final LoopCode loop;
    final List<Node> nodes;
    final List<Local> arrays = new ArrayList<>();
    final Local row;

    /** The locals of the arguments, by node. */
    final Map<Integer, Local> arguments = new HashMap<>();

    private final Local scalars;
    private final Local operands;
    private final Local offset;

    /** With no register to index, the row runs from the offset on, which saves an addition in each. */
    private final boolean hasOnlyColumns;

    LoopWriter(LoopCode loop, Assembler<Loop> code) {
        this.code = code;
        this.loop = loop;
        this.nodes = loop.nodes();
        scalars = code.parameter(1);
        operands = code.parameter(2);
        offset = code.parameter(3);
        row = code.allocate(int.class);
        hasOnlyColumns = loop.stores().isEmpty()
                && nodes.stream()
                        .allMatch(node -> !(node instanceof Node.Input input)
                                || loop.arrays().get(input.column()).column());
    }

    /** Writes what comes before the first row, and returns how many rows an iteration takes. */
    abstract int open();

    abstract void iteration();

    /** Writes what comes after the last row. */
    void close() {}

    /** Pushes a long that is negative if any row has raised a flag. */
    abstract void pushFlag(int flag);

    final Assembler<Loop> write() {
        for (LoopCode.Operand array : loop.arrays()) {
            code.load(code.parameter(0));
            code.entry(operands, arrays.size());
            code.op(Opcodes.AALOAD);
            if (array.isItems()) {
                code.cast(Object[].class);
                arrays.add(code.declare(Object[].class));
            } else {
                arrays.add(code.declareArray(array.element()));
            }
        }
        for (int id = 0; id < nodes.size(); id++) {
            if (nodes.get(id) instanceof Node.Argument argument) {
                pushScalarPlace(argument.slot());
                code.op(Opcodes.LALOAD);
                Instructions.fromBits(code, argument.type());
                arguments.put(id, code.declare(Assembler.primitive(argument.type())));
            }
        }
        int stride = open();
        Local end = code.parameter(4);
        if (hasOnlyColumns) {
            code.load(offset, offset, end);
            code.op(Opcodes.IADD);
            code.store(end);
        } else {
            code.push(0);
        }
        code.store(row);
        code.loop(row, end, stride, this::iteration);
        close();
        for (int flag = 0; flag < loop.flags().size(); flag++) {
            pushScalarPlace(loop.scalars() + flag);
            pushFlag(flag);
            code.op(Opcodes.LASTORE);
        }
        return code;
    }

    /** Pushes an array, and the current row's index in it. */
    final void pushPlace(int array) {
        code.load(arrays.get(array), row);
        if (loop.arrays().get(array).column() && !hasOnlyColumns) {
            code.load(offset);
            code.op(Opcodes.IADD);
        }
    }

    private void pushScalarPlace(int slot) {
        code.load(scalars);
        code.entry(operands, loop.arrays().size() + slot);
    }
}
