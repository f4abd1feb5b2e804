package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BatchLayout.Range;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Stores every row's value and a byte that says whether it is kept, and has a second kernel pack the kept ones. The host
 * fetches where each chunk's survivors lie, and then only those. A small batch comes back whole, and the host packs it.
 */
final class SurvivorsEpilogue extends ReducingEpilogue {
    /** Fewer bytes than a page cross sooner than another launch and another transfer would. */
    private static final int FEWEST_BYTES_TO_PACK = 4096;

    private final Terminal.Survivors terminal;
    private final Element element;
    private final Section values;
    private final Section kept = section(Dimension.OUTPUT_ROWS, 1);

    /** For each chunk, where its survivors begin among the packed ones, and how many they are. */
    private final Section spans = section(Dimension.CHUNKS, 2 * Integer.BYTES);

    /** How many packed rows the chunks have claimed so far. */
    private final Section claimed = section(Dimension.ONCE, BufferLayout.ALIGNMENT);

    private final Section packed;

    /** Each packed row's place in its chunk, if indexes are wanted. */
    private final Section places;

    SurvivorsEpilogue(Terminal.Survivors terminal, Element element) {
        super("survivors");
        this.terminal = terminal;
        this.element = element;
        this.values = section(Dimension.OUTPUT_ROWS, element.bytes());
        this.packed = section(Dimension.PACKED_ROWS, element.bytes());
        this.places = section(Dimension.PACKED_ROWS, terminal.indexed() ? Short.BYTES : 0);
    }

    @Override
    List<Section> rowSections() {
        return List.of(values, kept);
    }

    @Override
    List<Section> chunkSections() {
        return List.of(spans);
    }

    @Override
    boolean suits(BatchLayout batch, Chunks chunks) {
        return chunks.cells == null
                && batch.size(Dimension.OUTPUT_ROWS) * (element.bytes() + 1) >= FEWEST_BYTES_TO_PACK;
    }

    @Override
    long localBytes(Geometry geometry, int counterSlots) {
        return (long) geometry.groupSize() * Integer.BYTES;
    }

    @Override
    public String row(BodyWriter kernel) {
        String flags = "convert_" + kernel.vector(Element.BYTE) + "(" + kernel.mask(terminal.mask()) + " & 1)";
        return kernel.store(element, values, kernel.value(terminal.value())) + kernel.store(Element.BYTE, kept, flags);
    }

    @Override
    List<Object> moreArguments(BatchLayout batch) {
        return List.of(
                batch.offset(claimed),
                batch.offset(packed),
                element.bytes(),
                terminal.indexed() ? batch.offset(places) : -1);
    }

    @Override
    List<Range> wantedNext(Readback from) {
        BatchLayout batch = from.layout();
        if (!reduces(batch)) {
            return List.of();
        }
        long survivors = survivors(from.view(spans).asIntBuffer(), 0, Objects.requireNonNull(batch.chunks).count);
        return List.of(
                new Range(batch.offset(packed), survivors * packed.itemBytes),
                new Range(batch.offset(places), survivors * places.itemBytes));
    }

    @Override
    Output read(Readback from) {
        List<Object> arrays = new ArrayList<>(from.batch().pieces());
        List<int[]> indexes = new ArrayList<>();
        if (reduces(from.layout())) {
            readPacked(from, arrays, indexes);
        } else {
            readRows(from, arrays, indexes);
        }
        return terminal.indexed() ? new Output.Selected(indexes, arrays) : new Output.Arrays(arrays);
    }

    private void readPacked(Readback from, List<Object> arrays, List<int[]> indexes) {
        Chunks chunks = Objects.requireNonNull(from.layout().chunks);
        IntBuffer byChunk = from.view(spans).asIntBuffer();
        ByteBuffer column = from.view(packed);
        ShortBuffer inChunk = from.view(places).asShortBuffer();
        for (int piece = 0; piece < chunks.parts; piece++) {
            int first = chunks.first(piece);
            int length = survivors(byChunk, first, chunks.first(piece + 1));
            Object array = element.newArray(length);
            int[] positions = new int[terminal.indexed() ? length : 0];
            for (int chunk = first, filled = 0; filled < length; chunk++) {
                int start = byChunk.get(2 * chunk);
                int count = byChunk.get(2 * chunk + 1);
                element.reader(column.position(start * element.bytes())).copy(array, filled, count);
                int base = from.batch().offset() + chunks.bounds[2 * chunk] - chunks.bounds[2 * first];
                for (int i = 0; terminal.indexed() && i < count; i++) {
                    positions[filled + i] = base + Short.toUnsignedInt(inChunk.get(start + i));
                }
                filled += count;
            }
            arrays.add(array);
            indexes.add(positions);
        }
    }

    /** Packs in place, without a branch for each value: what a filter keeps is often a coin toss. */
    private void readRows(Readback from, List<Object> arrays, List<int[]> indexes) {
        Batch batch = from.batch();
        ByteBuffer column = from.view(values);
        ByteBuffer flags = from.view(kept);
        Element.Cursor cursor = element.reader(column);
        int size = element.bytes();
        int row = 0;
        int survivors = 0;
        for (int piece = 0; piece < batch.pieces(); piece++) {
            int first = row;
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
            int[] positions = new int[terminal.indexed() ? survivors - before : 0];
            for (int at = first, found = 0; found < positions.length; found += flags.get(at++)) {
                positions[found] = batch.offset() + at - first;
            }
            arrays.add(array);
            indexes.add(positions);
        }
    }

    private static int survivors(IntBuffer spans, int fromChunk, int toChunk) {
        int survivors = 0;
        for (int chunk = fromChunk; chunk < toChunk; chunk++) {
            survivors += spans.get(2 * chunk + 1);
        }
        return survivors;
    }
}
