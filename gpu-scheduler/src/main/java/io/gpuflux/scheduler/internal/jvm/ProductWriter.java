package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Generates the plain loop over compressed rows, for a fixed number of vectors at once. Each vector has a sum of its
 * own, taken in the order of the entries, so its result does not depend on that number.
 */
final class ProductWriter {
    interface Product {
        /**
         * Multiplies the vectors from {@code xs[first]} on into those from {@code ys[first]} on.
         *
         * @param interleaved room for all of the vectors, if this product interleaves them
         */
        void run(
                int[] offsets,
                int[] indexes,
                Object entries,
                int columns,
                Object[] xs,
                Object[] ys,
                int first,
                @Nullable Object interleaved);
    }

    private final Assembler<Product> code = new Assembler<>(Product.class);
    private final Local offsets = code.parameter(0);
    private final Local indexes = code.parameter(1);
    private final Local entries = code.parameter(2);
    private final Local columns = code.parameter(3);
    private final Local xs = code.parameter(4);
    private final Local ys = code.parameter(5);
    private final Local first = code.parameter(6);
    private final Local interleaved = code.parameter(7);
    private final Element element;
    private final int width;

    ProductWriter(Element element, int width) {
        this.element = element;
        this.width = width;
    }

    /** Returns the product that reads the vectors where they are. */
    Product separate() {
        List<Local> vectors = arrays(xs);
        return rows(column -> vector -> code.entry(vectors.get(vector), column));
    }

    /** Returns the product that first copies the vectors so that each column's values are neighbours. */
    Product interleaving() {
        List<Local> vectors = arrays(xs);
        code.load(interleaved);
        Local block = code.declareArray(element);
        Local copied = zero();
        code.loop(copied, columns, () -> {
            Local base = timesWidth(copied);
            for (int vector = 0; vector < width; vector++) {
                address(block, base, vector);
                code.entry(vectors.get(vector), copied);
                code.op(element.primitive(), Opcodes.IASTORE);
            }
        });
        return rows(column -> {
            Local base = timesWidth(column);
            return vector -> {
                address(block, base, vector);
                code.op(element.primitive(), Opcodes.IALOAD);
            };
        });
    }

    /** Writes the loops. For a column, {@code gather} gives what pushes each vector's value there. */
    private Product rows(Function<Local, IntConsumer> gather) {
        Class<?> type = element.primitive();
        List<Local> results = arrays(ys);
        code.load(entries);
        Local values = code.declareArray(element);
        code.load(offsets);
        code.op(Opcodes.ARRAYLENGTH);
        code.push(1);
        code.op(Opcodes.ISUB);
        Local rows = code.declare(int.class);
        Local entry = zero();
        Local row = zero();
        code.loop(row, rows, () -> {
            List<Local> sums = new ArrayList<>();
            for (int vector = 0; vector < width; vector++) {
                code.push(element.type(), 0);
                sums.add(code.declare(type));
            }
            address(offsets, row, 1);
            code.op(Opcodes.IALOAD);
            code.loop(entry, code.declare(int.class), () -> {
                code.entry(values, entry);
                Local value = code.declare(type);
                code.entry(indexes, entry);
                IntConsumer x = gather.apply(code.declare(int.class));
                for (int vector = 0; vector < width; vector++) {
                    code.load(sums.get(vector), value);
                    x.accept(vector);
                    code.op(type, Opcodes.IMUL);
                    code.op(type, Opcodes.IADD);
                    code.store(sums.get(vector));
                }
            });
            for (int vector = 0; vector < width; vector++) {
                Local sum = sums.get(vector);
                code.setEntry(results.get(vector), row, () -> code.load(sum));
            }
        });
        return code.define();
    }

    private List<Local> arrays(Local vectors) {
        List<Local> arrays = new ArrayList<>();
        for (int vector = 0; vector < width; vector++) {
            address(vectors, first, vector);
            code.op(Opcodes.AALOAD);
            arrays.add(code.declareArray(element));
        }
        return arrays;
    }

    private void address(Local array, Local base, int distance) {
        code.load(array, base);
        code.push(distance);
        code.op(Opcodes.IADD);
    }

    private Local timesWidth(Local index) {
        code.load(index);
        code.push(width);
        code.op(Opcodes.IMUL);
        return code.declare(int.class);
    }

    private Local zero() {
        code.push(0);
        return code.declare(int.class);
    }
}
