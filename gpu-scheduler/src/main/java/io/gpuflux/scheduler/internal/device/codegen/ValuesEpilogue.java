package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.List;

/** Brings back a value for every row. */
final class ValuesEpilogue extends TerminalEpilogue {
    private final Terminal.Values terminal;
    private final Element element;
    private final Section values;

    ValuesEpilogue(Terminal.Values terminal, Element element) {
        super("values");
        this.terminal = terminal;
        this.element = element;
        this.values = section(Dimension.OUTPUT_ROWS, element.bytes());
    }

    @Override
    public String row(BodyWriter kernel) {
        return kernel.store(element, values, kernel.value(terminal.value()));
    }

    @Override
    Output read(Readback from) {
        Batch batch = from.batch();
        Element.Cursor cursor = element.reader(from.view(values));
        List<Object> arrays = new ArrayList<>(batch.pieces());
        for (int piece = 0; piece < batch.pieces(); piece++) {
            Object array = batch.newOutput(from.plan(), terminal, piece);
            cursor.copy(array, batch.offset(), from.rows(piece));
            arrays.add(array);
        }
        return new Output.Arrays(arrays);
    }
}
