package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter.Product;
import io.gpuflux.scheduler.internal.plan.Csr;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Multiplies a matrix by vectors of one element, several to each pass over the matrix where that is faster. */
final class Products {
    /** How many vectors share a pass. Four halve the time for each entry; eight, interleaved, measured no better. */
    static final int WIDTH = 4;

    /** Vectors up to this size stay in the cache together, in whatever order they are read. */
    private static final int CACHED_VECTOR_BYTES = 1 << 20;

    private static final int SAMPLED_ROWS = 64;
    private static final int NEAR_COLUMNS = 1024;

    private static final Map<Element, Products> SHARED = new ConcurrentHashMap<>();

    private final Element element;
    private final Product single;
    private final Product several;

    private Products(Element element) {
        this.element = element;
        single = ProductWriter.write(element, 1);
        several = ProductWriter.write(element, WIDTH);
    }

    static Products of(Element element) {
        return SHARED.computeIfAbsent(element, Products::new);
    }

    /** Multiplies the first {@code count} of {@code xs} into {@code ys}. The arrays may be longer than is needed. */
    void multiply(Csr matrix, Object entries, Object[] xs, Object[] ys, int count) {
        int done = 0;
        if (count >= WIDTH && sharingPays(matrix)) {
            for (; count - done >= WIDTH; done += WIDTH) {
                several.run(matrix.rowOffsets(), matrix.columnIndexes(), entries, xs, ys, done);
            }
        }
        for (; done < count; done++) {
            single.run(matrix.rowOffsets(), matrix.columnIndexes(), entries, xs, ys, done);
        }
    }

    /** Long vectors that are read at random push each other out of a cache that would hold one of them. */
    boolean sharingPays(Csr matrix) {
        return (long) matrix.columns() * element.bytes() <= CACHED_VECTOR_BYTES || readsInOrder(matrix);
    }

    /** Whether most rows start near the column where the next does, going by a sample. */
    private static boolean readsInOrder(Csr matrix) {
        int[] offsets = matrix.rowOffsets();
        int[] indexes = matrix.columnIndexes();
        int votes = 0;
        for (int row = 0; row < matrix.rows(); row += matrix.rows() / SAMPLED_ROWS + 1) {
            if (offsets[row] < offsets[row + 1] && offsets[row + 1] < indexes.length) {
                votes += Math.abs(indexes[offsets[row + 1]] - indexes[offsets[row]]) <= NEAR_COLUMNS ? 1 : -1;
            }
        }
        return votes >= 0;
    }
}
