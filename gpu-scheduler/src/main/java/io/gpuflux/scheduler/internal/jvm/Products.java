package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter.Access;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter.Interleave;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter.Product;
import io.gpuflux.scheduler.internal.jvm.codegen.ProductWriter.Shape;
import io.gpuflux.scheduler.internal.jvm.codegen.TransposeWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.TransposeWriter.Transfers;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Multiplies matrices by vectors, several to each pass over a matrix. It reads the matrix in place, and lays the
 * vectors out in whichever way suits it. Every way gives the same bits. Any thread may use it.
 *
 * <ul>
 *   <li><em>In place</em>: a few vectors, or a matrix that reads too little of them to repay a copy.
 *   <li><em>Interleaved</em> in one array: 8 or 16 vectors, summed in scalar registers or with the Vector API.
 *   <li><em>Transposed</em>, an array for each column: 16 or more, over long rows, in loops that C2 vectorises.
 * </ul>
 */
final class Products {
    /** Eight sums hide the latency of an addition, and eight doubles are a cache line. */
    private static final int ABREAST = 8;

    /** Over long rows, SIMD needs more vectors for that. Over short ones, more would only crowd the cache. */
    private static final int ABREAST_IN_LONG_ROWS = 16;

    /** Transposing ran 1.6 times as fast as the plain loop at 16 entries a row, and 0.6 times at 7. */
    private static final int LONG_ROW_ENTRIES = 16;

    /** Each separate array takes registers, which run out beyond four. */
    private static final int SEPARATE_ABREAST = 4;

    /** A loop that C2 vectorises starts and ends with scalar steps, so it gains from being up to this long. */
    private static final int MOST_TRANSPOSED = 128;

    /** Vectors up to this size stay in the cache together, in whatever order they are read. */
    private static final int CACHED_VECTOR_BYTES = 1 << 20;

    /** A copy of the vectors pays only if each value is read this often, on average. */
    private static final long LEAST_READS = 2;

    /** The most that a thread's copy of some vectors may take. Longer ones are read in place. */
    private static final long MOST_COPIED_BYTES = Scratch.BUDGET_BYTES / 2;

    private static final int SAMPLED_ROWS = 64;
    private static final int NEAR_COLUMNS = 1024;

    /** The multiplications in a lap of a race, about 0.1 ms of them. This keeps a trial of uncompiled code short. */
    private static final int LAP_WORK = 1 << 18;

    /** What ending a row costs, in entries. */
    private static final int ROW_WORK = 4;

    // Loops hold no data, and there are only a few dozen, so all schedulers share what the JIT has made of them.
    private static final Map<Shape, Product> ROW_LOOPS = new ConcurrentHashMap<>();
    private static final Map<Shape, Interleave> INTERLEAVES = new ConcurrentHashMap<>();

    private final LoopForm plain;
    private final @Nullable LoopForm vector;
    private final Map<Csr, Map<Element, Race>> races = Collections.synchronizedMap(new WeakHashMap<>());

    /** Makes products in the plain form, which races the vector form if there is one. */
    Products(LoopForm plain, @Nullable LoopForm vector) {
        this.plain = plain;
        this.vector = vector;
    }

    /** Returns the number of vectors whose multiples suit a matrix best. */
    static int abreast(Csr matrix) {
        return hasLongRows(matrix) ? ABREAST_IN_LONG_ROWS : ABREAST;
    }

    /** Makes what a matrix's first products will need. */
    static void prepare(Csr matrix, Element element) {
        entries(matrix, element);
        rowLoop(matrix, element, 1, Access.SEPARATE);
        rowLoop(matrix, element, ABREAST, Access.INTERLEAVED);
    }

    /** Multiplies the first {@code count} of {@code xs} into {@code ys}. The arrays may be longer than is needed. */
    void multiply(Csr matrix, Element element, Object[] xs, Object[] ys, int count, Scratch scratch) {
        new Multiplication(matrix, element, xs, ys, count, scratch).run();
    }

    /** Whether vectors should share a pass where they are. Long ones that are read at random evict each other. */
    static boolean sharingPays(Csr matrix, Element element) {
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

    /** Whether the arithmetic far outweighs moving the vectors in and the products out. */
    private static boolean hasLongRows(Csr matrix) {
        return matrix.entries() >= (long) LONG_ROW_ENTRIES * Math.max(1, (matrix.rows() + matrix.columns()) / 2);
    }

    static Object entries(Csr matrix, Element element) {
        return element == Element.DOUBLE ? matrix.values() : matrix.floatValues();
    }

    private static Product rowLoop(Csr matrix, Element element, int abreast, Access access) {
        return ROW_LOOPS.computeIfAbsent(
                new Shape(element, abreast, access, matrix.hasDenseRows()), ProductWriter::write);
    }

    /** One call's work, on one thread. Its methods that take a first vector return the first that is left. */
    private final class Multiplication {
        private final Csr matrix;
        private final Element element;
        private final Object entries;
        private final Object[] xs;
        private final Object[] ys;
        private final int count;
        private final Scratch scratch;

        Multiplication(Csr matrix, Element element, Object[] xs, Object[] ys, int count, Scratch scratch) {
            this.matrix = matrix;
            this.element = element;
            this.entries = entries(matrix, element);
            this.xs = xs;
            this.ys = ys;
            this.count = count;
            this.scratch = scratch;
        }

        void run() {
            int room = (int) (MOST_COPIED_BYTES / element.bytes() / Math.max(1, matrix.columns()));
            int copyable = matrix.entries() >= LEAST_READS * matrix.columns() ? Math.min(count, room) : 0;
            int first = 0;
            if (copyable >= ABREAST) {
                LoopForm best = vector != null ? vector : plain;
                boolean wide = copyable >= ABREAST_IN_LONG_ROWS && hasLongRows(matrix);
                if (best == LoopForm.VECTOR_API) {
                    first = inLanes(wide ? ABREAST_IN_LONG_ROWS : ABREAST);
                } else if (best == LoopForm.AUTO_VECTORISED && wide) {
                    first = autoVectorised(Math.min(copyable, MOST_TRANSPOSED));
                }
                first = interleaved(first, count);
            }
            if (count - first >= SEPARATE_ABREAST && sharingPays(matrix, element)) {
                first = inPlace(first, SEPARATE_ABREAST);
            }
            inPlace(first, 1);
        }

        private int inPlace(int first, int abreast) {
            Product loop = rowLoop(matrix, element, abreast, Access.SEPARATE);
            for (; count - first >= abreast; first += abreast) {
                rows(loop, xs, first, 0, matrix.rows());
            }
            return first;
        }

        private int interleaved(int first, int end) {
            for (; end - first >= ABREAST; first += ABREAST) {
                rows(
                        rowLoop(matrix, element, ABREAST, Access.INTERLEAVED),
                        interleave(first, ABREAST),
                        first,
                        0,
                        matrix.rows());
            }
            return first;
        }

        /** The scalar and the Vector API loops read the same copy, so they can take turns within a pass. */
        private int inLanes(int widest) {
            Laps laps = new Laps(matrix, element);
            int[] offsets = matrix.rowOffsets();
            int first = 0;
            while (count - first >= ABREAST) {
                int abreast = count - first >= widest ? widest : ABREAST;
                Object[] copy = interleave(first, abreast);
                if (work(0, matrix.rows()) * abreast > LAP_WORK) {
                    // The copy serves several laps, so none of them is charged for it.
                    laps.restart();
                }
                for (int row = 0, end; row < matrix.rows(); row = end) {
                    end = endOfLap(offsets, row, LAP_WORK / abreast);
                    Access access = laps.form == LoopForm.VECTOR_API ? Access.LANES : Access.INTERLEAVED;
                    rows(rowLoop(matrix, element, abreast, access), copy, first, row, end);
                    laps.add(work(row, end) * abreast);
                }
                first += abreast;
            }
            laps.end();
            return first;
        }

        private int autoVectorised(int most) {
            Laps laps = new Laps(matrix, element);
            int first = 0;
            while (count - first >= ABREAST_IN_LONG_ROWS) {
                // Passes of one size leave no short one at the end.
                int end = first + (int) ((count - first) / Rounding.divideUp(count - first, most));
                end = laps.form == LoopForm.AUTO_VECTORISED ? transposed(first, end) : interleaved(first, end);
                laps.add(work(0, matrix.rows()) * (end - first));
                first = end;
            }
            laps.end();
            return first;
        }

        private int transposed(int first, int end) {
            Axpy axpy = new Axpy(matrix, element);
            int lanes = end - first;
            Object[] columns = scratch.table(element, matrix.columns(), lanes);
            TransposeWriter.gather(element).run(xs, first, lanes, 0, columns, matrix.columns());
            Transfers scatter = TransposeWriter.scatter(element);
            Object[] sums = new Object[TransposeWriter.COPIED];
            Arrays.setAll(sums, index -> element.newArray(lanes));
            for (int row = 0; row < matrix.rows(); row += sums.length) {
                int rows = Math.min(sums.length, matrix.rows() - row);
                axpy.sum(row, rows, columns, sums, lanes);
                scatter.run(ys, first, lanes, row, sums, rows);
            }
            return end;
        }

        /** Returns some vectors as the interleaved loops take them. */
        private Object[] interleave(int first, int abreast) {
            Object[] copy = {
                scratch.arrays(Scratch.Use.INTERLEAVED, element, 1, matrix.columns() * abreast)[0],
                element.newArray(abreast)
            };
            INTERLEAVES
                    .computeIfAbsent(
                            new Shape(element, abreast, Access.INTERLEAVED, false), ProductWriter::writeInterleave)
                    .run(xs, first, matrix.columns(), copy[0]);
            return copy;
        }

        private void rows(Product loop, Object[] vectors, int first, int fromRow, int toRow) {
            loop.run(matrix.rowOffsets(), matrix.columnIndexes(), entries, vectors, ys, first, fromRow, toRow);
        }

        private long work(int fromRow, int toRow) {
            return matrix.rowOffsets()[toRow] - matrix.rowOffsets()[fromRow] + (long) ROW_WORK * (toRow - fromRow);
        }

        /** Returns a later row, with about so many entries between the two, and no more rows. */
        private static int endOfLap(int[] offsets, int row, int entries) {
            int limit = Math.min(offsets.length - 1, row + entries);
            if (offsets[limit] - offsets[row] <= entries) {
                return limit;
            }
            int found = Arrays.binarySearch(offsets, row + 1, limit, offsets[row] + entries);
            return found >= 0 ? found : -found - 1;
        }
    }

    /** One thread's part in a matrix's race. It says which form to use, and times the work in laps of a useful length. */
    private final class Laps {
        LoopForm form = plain;

        private final Race race;
        private Race.Way way = Race.Way.PLAIN;
        private long start;
        private long work;

        Laps(Csr matrix, Element element) {
            race = races.computeIfAbsent(matrix, absent -> new ConcurrentHashMap<>())
                    .computeIfAbsent(element, absent -> new Race());
            restart();
        }

        void restart() {
            if (vector != null) {
                way = race.next();
                form = way == Race.Way.VECTOR ? vector : plain;
            }
            work = 0;
            start = System.nanoTime();
        }

        void add(long done) {
            work += done;
            if (work >= LAP_WORK) {
                end();
                restart();
            }
        }

        void end() {
            if (work > 0) {
                race.record(way, work, System.nanoTime() - start);
            }
        }
    }
}
