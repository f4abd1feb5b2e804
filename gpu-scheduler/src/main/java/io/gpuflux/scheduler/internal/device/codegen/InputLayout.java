package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.stream.Stream;

/** A kernel's input: the state, the captured scalars, the columns, and after those the batch's own tables. This is the one copy that values make on the way in. */
final class InputLayout {
    private static final Section POSITIONS = new Section(Dimension.POSITIONS, Integer.BYTES);

    private static final Section BOUNDS = new Section(Dimension.CHUNKS, 2 * Integer.BYTES);
    private static final Section SORTED = new Section(Dimension.SORTED_ROWS, Integer.BYTES);

    final BufferLayout layout;

    /** The slots of the tables that come with each batch. Where each starts is stored after the scalars. */
    private final List<Integer> batchTables;

    private final int scalarSlots;
    private final Section scalars;
    private final List<Section> columns;

    InputLayout(Plan.Code code, StateLayout state, List<Integer> batchTables) {
        this.batchTables = batchTables;
        scalarSlots = code.allBodies()
                .flatMap(body -> body.nodes().stream())
                .mapToInt(node -> node instanceof Node.Argument argument ? argument.slot() + 1 : 0)
                .max()
                .orElse(0);
        long scalarBytes =
                Rounding.roundUp(((long) scalarSlots + batchTables.size()) * Long.BYTES, BufferLayout.ALIGNMENT);
        scalars = new Section(Dimension.ONCE, (int) scalarBytes);
        columns = code.inputs().stream()
                .map(element -> new Section(Dimension.INPUT_ROWS, element.bytes()))
                .toList();
        layout = new BufferLayout(
                "in",
                Stream.concat(
                        Stream.of(scalars, POSITIONS, BOUNDS, SORTED),
                        Stream.concat(columns.stream(), state.sections().stream())));
    }

    /** Returns a scalar's address. Hosts and devices are little-endian, so a 32-bit one is the first half of its slot. */
    String scalar(int slot) {
        return "((global const long *) " + layout.address(scalars) + " + " + slot + ")";
    }

    /** Returns the address of one of the batch's tables. */
    String table(int slot) {
        return "(in + *" + scalar(scalarSlots + batchTables.indexOf(slot)) + ")";
    }

    /** Returns where each of the batch's tables starts, and last where the input ends. */
    long[] tableStarts(Batch batch, BatchLayout sizes) {
        long[] starts = new long[batchTables.size() + 1];
        starts[0] = sizes.inputBytes;
        for (int i = 0; i < batchTables.size(); i++) {
            starts[i] = Rounding.roundUp(starts[i], Long.BYTES);
            starts[i + 1] = starts[i]
                    + batch.captures().tables().get(batchTables.get(i)).bytes();
        }
        return starts;
    }

    String column(int column) {
        return layout.address(columns.get(column));
    }

    String positions() {
        return layout.address(POSITIONS);
    }

    /** Returns the arguments that reduce.cl calls {@code chunks}, {@code bounds} and {@code sorted}. */
    List<Object> chunkArguments(BatchLayout sizes, Chunks chunks) {
        return List.of(
                chunks.count, layout.offset(BOUNDS, sizes), chunks.cells == null ? -1 : layout.offset(SORTED, sizes));
    }

    void write(Batch batch, BatchLayout sizes, ByteBuffer input) {
        if (sizes.chunks != null) {
            input.position(layout.offset(BOUNDS, sizes)).asIntBuffer().put(sizes.chunks.bounds);
            if (sizes.chunks.cells != null) {
                input.position(layout.offset(SORTED, sizes)).asIntBuffer().put(sizes.chunks.cells.sortedRows());
            }
        }
        input.position(layout.offset(scalars, sizes));
        for (int slot = 0; slot < scalarSlots; slot++) {
            input.putLong(batch.captures().scalar(slot));
        }
        long[] starts = tableStarts(batch, sizes);
        for (int i = 0; i < batchTables.size(); i++) {
            input.putLong(starts[i]);
        }
        for (int i = 0; i < batchTables.size(); i++) {
            Table table = batch.captures().tables().get(batchTables.get(i));
            table.element().writer(input.position((int) starts[i])).copy(table.array(), 0, table.length());
        }
        for (int i = 0; i < columns.size(); i++) {
            Column column = batch.columns().get(i);
            Element.Cursor cursor = column.element().writer(input.position(layout.offset(columns.get(i), sizes)));
            for (int piece = 0; piece < batch.pieces(); piece++) {
                cursor.copy(column.piece(piece), batch.offset(), batch.length(piece));
            }
            if (!batchTables.isEmpty()) {
                // The rows that pad the last vector are computed too. With lengths of 0 they stay within the tables.
                int padding = (int) sizes.size(Dimension.INPUT_ROWS) - batch.size();
                cursor.copy(column.element().newArray(padding), 0, padding);
            }
        }
        if (sizes.period == BatchLayout.NO_PERIOD) {
            IntBuffer positions =
                    input.position(layout.offset(POSITIONS, sizes)).asIntBuffer();
            for (int piece = 0; piece < batch.pieces(); piece++) {
                for (int position = 0, length = batch.length(piece); position < length; position++) {
                    positions.put(position);
                }
            }
        }
    }
}
