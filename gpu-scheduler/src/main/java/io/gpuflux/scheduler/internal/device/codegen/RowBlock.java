package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Csr;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Consecutive rows of a matrix, few enough for each of their arrays to fit one allocation. Most matrices are one. */
public record RowBlock(Csr matrix, int firstRow, int rows) {
    /** Offsets, column indexes, values and each unit's first row, in the order of the kernels' parameters. */
    public static final int ARRAYS = 4;

    /** Names an array among all that a device keeps of one matrix. */
    private record Part(String name, int firstRow, int rows, Object variant) {}

    /** A row that alone is too large gets a block of its own, and is refused when its memory is asked for. */
    public static List<RowBlock> split(Csr matrix, long largestAllocation) {
        // One to spare: the first rows may have an int for each row and entry, and one more.
        int most = (int) (largestAllocation / Double.BYTES) - 1;
        int[] offsets = matrix.rowOffsets();
        List<RowBlock> blocks = new ArrayList<>();
        for (int first = 0; first < matrix.rows(); ) {
            int last = (int) Math.min(matrix.rows(), (long) first + most);
            if (offsets[last] - offsets[first] > most) {
                int found = Arrays.binarySearch(offsets, first, last, offsets[first] + most);
                last = Math.max(first + 1, found >= 0 ? found : -found - 2);
            }
            blocks.add(new RowBlock(matrix, first, last - first));
            first = last;
        }
        return blocks;
    }

    public int entries() {
        return offset(rows);
    }

    public int units(Product product, int groupSize) {
        return product.units(rows, entries(), groupSize);
    }

    public List<Resident> residents(Element element, Product product, int groupSize) {
        int firstEntry = matrix.rowOffsets()[firstRow];
        int cuts = product.splits() ? units(product, groupSize) + 1 : 0;
        return List.of(
                resident("offsets", Element.INT, (rows + 1L) * Integer.BYTES, this::writeOffsets),
                resident(
                        "indexes",
                        Element.INT,
                        (long) entries() * Integer.BYTES,
                        buffer -> buffer.asIntBuffer().put(matrix.columnIndexes(), firstEntry, entries())),
                resident(
                        "values",
                        element,
                        (long) entries() * element.bytes(),
                        buffer -> writeValues(buffer, element, firstEntry)),
                resident(
                        "first rows",
                        product.unitSteps(),
                        (long) cuts * Integer.BYTES,
                        buffer -> writeFirstRows(buffer, cuts, product.unitSteps())));
    }

    private Resident resident(String name, Object variant, long bytes, Consumer<ByteBuffer> fill) {
        return new Resident(matrix, new Part(name, firstRow, rows, variant), bytes, fill);
    }

    private int offset(int row) {
        return matrix.rowOffsets()[firstRow + row] - matrix.rowOffsets()[firstRow];
    }

    private void writeOffsets(ByteBuffer buffer) {
        for (int row = 0; row <= rows; row++) {
            buffer.putInt(offset(row));
        }
    }

    private void writeValues(ByteBuffer buffer, Element element, int firstEntry) {
        if (element == Element.DOUBLE) {
            buffer.asDoubleBuffer().put(matrix.values(), firstEntry, entries());
            return;
        }
        for (int entry = firstEntry, end = firstEntry + entries(); entry < end; entry++) {
            buffer.putFloat((float) matrix.values()[entry]);
        }
    }

    /** Writes how many rows have ended before each unit starts. The cuts are found once, not by every launch. */
    private void writeFirstRows(ByteBuffer buffer, int cuts, int unitSteps) {
        int row = 0;
        for (long cut = 0; cut < cuts; cut++) {
            while (row < rows && offset(row + 1) + row < cut * unitSteps) {
                row++;
            }
            buffer.putInt(row);
        }
    }
}
