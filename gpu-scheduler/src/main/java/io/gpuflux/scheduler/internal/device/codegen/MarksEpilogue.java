package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Objects;

/** Counts the rows that a mask keeps. Where there is no mask the host knows the answer, and nothing crosses. */
final class MarksEpilogue extends ReducingEpilogue {
    private final int mask;
    private final Section marks;
    private final Section totals;

    MarksEpilogue(Terminal.Count terminal) {
        super("marks");
        mask = terminal.mask();
        marks = section(Dimension.OUTPUT_ROWS, mask == Node.NONE ? 0 : 1);
        totals = section(Dimension.CHUNKS, mask == Node.NONE ? 0 : Integer.BYTES);
    }

    @Override
    List<Section> rowSections() {
        return List.of(marks);
    }

    @Override
    List<Section> chunkSections() {
        return List.of(totals);
    }

    @Override
    long localBytes(Geometry geometry, int counterSlots) {
        return (long) geometry.groupSize() * Integer.BYTES;
    }

    @Override
    public String open(BodyWriter kernel) {
        return mask == Node.NONE ? "" : super.open(kernel);
    }

    @Override
    public String row(BodyWriter kernel) {
        return mask == Node.NONE
                ? ""
                : kernel.store(
                        Element.BYTE,
                        marks,
                        "convert_" + kernel.vector(Element.BYTE) + "(" + kernel.mask(mask) + " & 1)");
    }

    @Override
    Output read(Readback from) {
        if (mask == Node.NONE) {
            return new Output.Marked(null);
        } else if (!reduces(from.layout())) {
            byte[] counts = new byte[from.plan().outputSize(from.batch())];
            from.view(marks).get(counts);
            return new Output.Marked(counts);
        }
        Chunks chunks = Objects.requireNonNull(from.layout().chunks);
        IntBuffer byChunk = from.view(totals).asIntBuffer();
        int[] counts = new int[chunks.cells == null ? 1 : chunks.parts];
        for (int part = 0; part < chunks.parts; part++) {
            for (int chunk = chunks.first(part); chunk < chunks.first(part + 1); chunk++) {
                counts[chunks.cells == null ? 0 : part] += byChunk.get();
            }
        }
        return new Output.Totalled(counts);
    }
}
