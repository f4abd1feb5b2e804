package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** Stores each value at its input's index, which is the form that HotSpot vectorises. */
public record ValuesWriter(Assembler<?> code, int value, Element element) implements TerminalWriter {
    @Override
    public List<Integer> roots() {
        return List.of(value);
    }

    @Override
    public void piece(Piece piece, Rows rows) {

        code.entry(piece.outputs(), piece.index());
        Local output = code.declareArray(element);
        code.load(output);
        code.unless(Opcodes.IFNONNULL, () -> {
            // Allocated only now, so that it is still in the cache when it is filled.
            code.load(piece.end());
            code.newArray(element);
            code.store(output);
            code.setEntry(piece.outputs(), piece.index(), () -> code.load(output));
        });
        rows.each(row -> code.setEntry(output, piece.row(), () -> row.push(value)));
    }
}
