package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Csr;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Consecutive rows of a matrix, few enough for each of their arrays to fit one allocation. Most matrices are one. */
public record RowBlock(Csr matrix, int firstRow, int rows) {
    /** Names an array among all that a device keeps of one matrix. */
    private record Part(String name, int firstRow, int rows, Element element, int tileSteps) {}

    /** Writes so many of an array's values, from one of them on. */
    private interface Writer {
        void write(ByteBuffer to, int first, int count);
    }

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

    int entries() {
        return offset(rows);
    }

    /** Returns its arrays, by the names that matrix.cl gives them. */
    public Map<String, Resident> arrays(Element element, Product product, int tiles) {
        int firstEntry = matrix.rowOffsets()[firstRow];
        int cuts = product.splits() ? tiles + 1 : 0;
        int steps = product.tileSteps();
        Writer indexes = (to, first, count) -> to.asIntBuffer().put(matrix.columnIndexes(), firstEntry + first, count);
        Writer values = (to, first, count) -> writeValues(to, element, firstEntry + first, count);
        return Map.ofEntries(
                array("offsets", Element.INT, rows + 1, 0, this::writeOffsets),
                array("indexes", Element.INT, entries(), 0, indexes),
                array("values", element, entries(), 0, values),
                array(
                        "firstRows",
                        Element.INT,
                        cuts,
                        steps,
                        (to, first, count) -> writeFirstRows(to, first, count, steps)));
    }

    private Map.Entry<String, Resident> array(String name, Element element, long length, int tileSteps, Writer writer) {
        int size = element.bytes();
        Resident.Fill fill = (chunk, offset) -> writer.write(chunk, (int) (offset / size), chunk.remaining() / size);
        Part part = new Part(name, firstRow, rows, element, tileSteps);
        return Map.entry(name, new Resident(matrix, part, length * size, fill));
    }

    private int offset(int row) {
        return matrix.rowOffsets()[firstRow + row] - matrix.rowOffsets()[firstRow];
    }

    private void writeOffsets(ByteBuffer buffer, int first, int count) {
        for (int row = first; row < first + count; row++) {
            buffer.putInt(offset(row));
        }
    }

    private void writeValues(ByteBuffer buffer, Element element, int firstEntry, int count) {
        if (element == Element.DOUBLE) {
            buffer.asDoubleBuffer().put(matrix.values(), firstEntry, count);
            return;
        }
        for (int entry = firstEntry, end = firstEntry + count; entry < end; entry++) {
            buffer.putFloat((float) matrix.values()[entry]);
        }
    }

    /** Writes how many rows have ended before each tile starts. The cuts are found once, not by every launch. */
    private void writeFirstRows(ByteBuffer buffer, int first, int count, int tileSteps) {
        int row = 0;
        for (long cut = first; cut < first + count; cut++) {
            while (row < rows && offset(row + 1) + row < cut * tileSteps) {
                row++;
            }
            buffer.putInt(row);
        }
    }
}
