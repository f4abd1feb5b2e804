package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** Writes a batch into a device's input: the one copy that its values make on the way in. */
final class Staging {
    private Staging() {}

    /**
     * Returns the length after which positions start again, if a kernel of this width can work them out from that.
     * Returns 0 if they must be sent as a column.
     */
    static int period(Plan plan, Batch batch, int width) {
        if (!plan.matrices().isEmpty() || batch.pieces() <= 1 || !plan.last().usesPosition()) {
            return Integer.MAX_VALUE;
        }
        int length = batch.length(0);
        for (int piece = 1; piece < batch.pieces(); piece++) {
            if (batch.length(piece) != length) {
                return 0;
            }
        }
        return length >= width ? length : 0;
    }

    static void write(
            Plan plan, DevicePlan on, BatchLayout footprint, Batch batch, boolean positions, ByteBuffer input) {
        Captures captures = batch.captures();
        // Hosts and devices are little-endian, so a 32-bit scalar is the first half of its slot.
        for (int slot = 0; slot < captures.scalarCount(); slot++) {
            input.putLong(captures.scalar(slot));
        }
        int columns = plan.inputs().size();
        for (int column = 0; column < columns; column++) {
            Element.Cursor cursor = plan.inputs().get(column).writer(at(input, on, footprint, column));
            for (int piece = 0; piece < batch.pieces(); piece++) {
                cursor.copy(batch.columns().get(column).piece(piece), batch.offset(), batch.length(piece));
            }
        }
        if (positions) {
            IntBuffer column = at(input, on, footprint, columns).asIntBuffer();
            for (int piece = 0; piece < batch.pieces(); piece++) {
                for (int position = 0, length = batch.length(piece); position < length; position++) {
                    column.put(position);
                }
            }
        }
    }

    private static ByteBuffer at(ByteBuffer input, DevicePlan on, BatchLayout footprint, int column) {
        return input.position((int) (on.key.scalarBytes() + column * footprint.columnBytes));
    }
}
