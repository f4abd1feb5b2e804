package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** Packs a piece's survivors into {@link Pass#survivors}, and copies them out. */
public final class SurvivorsWriter implements TerminalWriter {
    private final Assembler<?> code;
    private final int kept;
    private final int value;
    private final Local survivors;

    public SurvivorsWriter(Assembler<?> code, Terminal.Survivors terminal, Element element, Local pass) {
        this.code = code;
        kept = terminal.mask();
        value = terminal.value();
        code.load(code.getField(pass, "survivors", Object.class));
        survivors = code.declareArray(element);
    }

    @Override
    public List<Integer> roots() {
        return List.of(kept);
    }

    @Override
    public List<Integer> gatedRoots() {
        return List.of(value);
    }

    @Override
    public void piece(Piece piece, Rows rows) {
        code.push(0);
        Local count = code.declare(int.class);
        rows.each(row -> {
            if (row.gatedIsCostly()) {
                row.when(kept, () -> {
                    write(row, count);
                    code.increment(count);
                });
            } else {
                // A cheap value is always written, and then kept or not, so there is no jump to mispredict.
                write(row, count);
                row.push(kept);
                code.load(count);
                code.op(Opcodes.IADD);
                code.store(count);
            }
        });
        code.setEntry(piece.outputs(), piece.index(), () -> {
            code.load(survivors, count);
            code.call(Arrays.class, "copyOf", survivors.type(), int.class);
        });
    }

    private void write(RowWriter row, Local count) {
        row.enterGated();
        code.setEntry(survivors, count, () -> row.push(value));
    }
}
