package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Brings back every row's value and a byte that says whether its filters keep it. The host compacts them. */
final class SurvivorsEpilogue extends TerminalEpilogue {
    private final Terminal.Survivors terminal;
    private final Element element;
    private final Section values;
    private final Section kept;

    SurvivorsEpilogue(Terminal.Survivors terminal, Element element) {
        super("survivors");
        this.terminal = terminal;
        this.element = element;
        this.values = section(Dimension.OUTPUT_ROWS, element.bytes());
        this.kept = section(Dimension.OUTPUT_ROWS, 1);
    }

    @Override
    public String row(BodyWriter kernel) {
        String flags = "convert_" + kernel.vector(Element.BYTE) + "(" + kernel.mask(terminal.mask()) + " & 1)";
        return kernel.store(element, values, kernel.value(terminal.value())) + kernel.store(Element.BYTE, kept, flags);
    }

    /** Compacts in place, without a branch for each value: what a filter keeps is often a coin toss. */
    @Override
    Output read(Readback from) {
        ByteBuffer column = from.view(values);
        ByteBuffer flags = from.view(kept);
        Element.Cursor cursor = element.reader(column);
        List<Object> arrays = new ArrayList<>(from.batch().pieces());
        int size = element.bytes();
        int row = 0;
        int survivors = 0;
        for (int piece = 0; piece < from.batch().pieces(); piece++) {
            int before = survivors;
            for (int end = row + from.rows(piece); row < end; row++) {
                if (size == Long.BYTES) {
                    column.putLong(survivors * size, column.getLong(row * size));
                } else {
                    column.putInt(survivors * size, column.getInt(row * size));
                }
                survivors += flags.get(row);
            }
            Object array = element.newArray(survivors - before);
            cursor.copy(array, 0, survivors - before);
            arrays.add(array);
        }
        return new Output.Arrays(arrays);
    }
}
