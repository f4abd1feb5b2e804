package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.ProductWriter.Product;
import io.gpuflux.scheduler.internal.sparse.Csr;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Multiplies a matrix by vectors of one element, several to each pass over the matrix where that is faster. */
final class Products {
    /** The most vectors that share a pass. */
    static final int WIDE = 8;

    private static final int NARROW = 4;

    /** Interleaving copies each column once, which pays only if it is then read several times. */
    private static final int ENTRIES_PER_COLUMN_TO_INTERLEAVE = 8;

    private static final long MOST_INTERLEAVED_BYTES = Scratch.BUDGET_BYTES / 2;

    private static final Map<Element, Products> SHARED = new ConcurrentHashMap<>();

    private final Element element;
    private final Product single;
    private final Product narrow;
    private final Product wide;

    private Products(Element element) {
        this.element = element;
        single = new ProductWriter(element, 1).separate();
        narrow = new ProductWriter(element, NARROW).separate();
        wide = new ProductWriter(element, WIDE).interleaving();
    }

    static Products of(Element element) {
        return SHARED.computeIfAbsent(element, Products::new);
    }

    /** Multiplies the first {@code count} of {@code xs} into {@code ys}. The arrays may be longer than is needed. */
    void multiply(Csr matrix, Object entries, Object[] xs, Object[] ys, int count, Scratch scratch) {
        int[] offsets = matrix.rowOffsets();
        int[] indexes = matrix.columnIndexes();
        int columns = matrix.columns();
        int done = 0;
        if (count >= WIDE && interleavingPays(matrix)) {
            Object block = scratch.array(Scratch.Use.INTERLEAVED, element, WIDE * columns);
            for (; count - done >= WIDE; done += WIDE) {
                wide.run(offsets, indexes, entries, columns, xs, ys, done, block);
            }
        }
        for (; count - done >= NARROW; done += NARROW) {
            narrow.run(offsets, indexes, entries, columns, xs, ys, done, null);
        }
        for (; done < count; done++) {
            single.run(offsets, indexes, entries, columns, xs, ys, done, null);
        }
    }

    private boolean interleavingPays(Csr matrix) {
        long columns = matrix.columns();
        return matrix.entries() >= ENTRIES_PER_COLUMN_TO_INTERLEAVE * columns
                && WIDE * columns * element.bytes() <= MOST_INTERLEAVED_BYTES;
    }
}
