package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/**
 * Generates the loop over compressed rows, for a fixed number of vectors abreast. Each vector has a sum of its own, in
 * a register or in one lane of a register, and each entry in turn is multiplied and then added to it. So a result does
 * not depend on the loop's shape, or on the other vectors.
 */
public final class ProductWriter {
    /** How a loop reads the vectors. */
    public enum Access {
        /** From their own arrays. */
        SEPARATE,
        /** From one array that has each column's values side by side, so that one bounds check and cache line serve all. */
        INTERLEAVED,
        /** From such an array, with the Vector API. */
        LANES
    }

    /**
     * All that decides a loop's code.
     *
     * @param denseRows whether columns are counted from each row's first, and not read from the indexes
     */
    public record Shape(Element element, int abreast, Access access, boolean denseRows) {}

    public interface Product {
        /**
         * Computes some rows of the products from {@code ys[first]} on.
         *
         * @param xs the vectors, from {@code xs[first]} on; or the interleaved array, and one with room for a row's sums
         */
        void run(
                int[] offsets,
                int[] indexes,
                Object entries,
                Object[] xs,
                Object[] ys,
                int first,
                int fromRow,
                int toRow);
    }

    public interface Interleave {
        /** Puts position p of {@code xs[first + v]} at {@code into[p * abreast + v]}. */
        void run(Object[] xs, int first, int length, Object into);
    }

    private final Assembler<Product> code = new Assembler<>(Product.class);
    private final Local offsets = code.parameter(0);
    private final Local indexes = code.parameter(1);
    private final Shape shape;
    private final Element element;
    private final Local entries;
    private final List<Local> xs;
    private final List<Local> ys;

    /** The sums that one local holds, and its class. */
    private final int lanes;

    private final Class<?> sumType;

    private ProductWriter(Shape shape) {
        this.shape = shape;
        element = shape.element;
        boolean inLanes = shape.access == Access.LANES;
        lanes = inLanes ? Math.min(shape.abreast, VectorApi.lanes(element.type())) : 1;
        sumType = inLanes ? VectorApi.vector(element.type()) : element.primitive();
        code.load(code.parameter(2));
        entries = code.declareArray(element);
        Local first = code.parameter(5);
        code.push(0);
        Local zero = code.declare(int.class);
        xs = shape.access == Access.SEPARATE
                ? arrays(code, element, code.parameter(3), first, shape.abreast)
                : arrays(code, element, code.parameter(3), zero, 2);
        ys = arrays(code, element, code.parameter(4), first, shape.abreast);
    }

    public static Product write(Shape shape) {
        return new ProductWriter(shape).rows();
    }

    public static Interleave writeInterleave(Shape shape) {
        Element element = shape.element;
        int abreast = shape.abreast;
        Assembler<Interleave> code = new Assembler<>(Interleave.class);
        List<Local> xs = arrays(code, element, code.parameter(0), code.parameter(1), abreast);
        code.load(code.parameter(3));
        Local into = code.declareArray(element);
        code.push(0);
        Local position = code.declare(int.class);
        code.loop(position, code.parameter(2), () -> {
            Local start = times(code, position, abreast);
            for (int vector = 0; vector < abreast; vector++) {
                code.load(into);
                plus(code, start, vector);
                code.entry(xs.get(vector), position);
                code.op(element.primitive(), Opcodes.IASTORE);
            }
        });
        return code.define();
    }

    private Product rows() {
        Local row = code.parameter(6);
        code.entry(offsets, row);
        Local entry = code.declare(int.class);
        code.loop(row, code.parameter(7), () -> {
            entryAfter(code, offsets, row, 1);
            Local end = code.declare(int.class);
            List<Local> sums = new ArrayList<>();
            for (int vector = 0; vector < shape.abreast; vector += lanes) {
                sums.add(broadcast(() -> code.push(element.type(), 0)));
            }
            Runnable column = shape.denseRows ? countedColumn(entry, end) : () -> code.entry(indexes, entry);
            code.loop(entry, end, () -> accumulate(entry, column, sums));
            store(sums, row);
        });
        return code.define();
    }

    /** Finds by how much a dense row's columns differ from its entries' numbers, and returns what pushes a column. */
    private Runnable countedColumn(Local entry, Local end) {
        code.push(0);
        Local shift = code.declare(int.class);
        code.load(entry, end);
        code.unless(Opcodes.IF_ICMPGE, () -> {
            code.entry(indexes, entry);
            code.load(entry);
            code.op(Opcodes.ISUB);
            code.store(shift);
        });
        return () -> {
            code.load(entry, shift);
            code.op(Opcodes.IADD);
        };
    }

    private void accumulate(Local entry, Runnable pushColumn, List<Local> sums) {
        Local value = broadcast(() -> code.entry(entries, entry));
        pushColumn.run();
        Local column = code.declare(int.class);
        Local start = shape.access == Access.SEPARATE ? column : times(code, column, shape.abreast);
        for (int sum = 0; sum < sums.size(); sum++) {
            code.load(value);
            switch (shape.access) {
                case SEPARATE -> code.entry(xs.get(sum), start);
                case INTERLEAVED -> entryAfter(code, xs.get(0), start, sum);
                case LANES -> {
                    VectorApi.species(code, element.type(), lanes);
                    code.load(xs.get(0));
                    plus(code, start, sum * lanes);
                    code.call(
                            sumType,
                            "fromArray",
                            VectorApi.type("VectorSpecies"),
                            xs.get(0).type(),
                            int.class);
                }
            }
            apply(Opcodes.IMUL, "mul");
            load(sums.get(sum));
            apply(Opcodes.IADD, "add");
            code.store(sums.get(sum));
        }
    }

    private void store(List<Local> sums, Local row) {
        if (shape.access != Access.LANES) {
            for (int vector = 0; vector < shape.abreast; vector++) {
                Local sum = sums.get(vector);
                code.setEntry(ys.get(vector), row, () -> code.load(sum));
            }
            return;
        }
        Local spilled = xs.get(1);
        for (int sum = 0; sum < sums.size(); sum++) {
            load(sums.get(sum));
            code.load(spilled);
            code.push(sum * lanes);
            code.call(sumType, "intoArray", spilled.type(), int.class);
        }
        for (int vector = 0; vector < shape.abreast; vector++) {
            int lane = vector;
            code.setEntry(ys.get(vector), row, () -> code.entry(spilled, lane));
        }
    }

    private void load(Local sum) {
        if (shape.access == Access.LANES) {
            VectorApi.loadCarried(code, sum, element.type(), lanes);
        } else {
            code.load(sum);
        }
    }

    /** Returns a local with what {@code value} pushes in each of its lanes. */
    private Local broadcast(Runnable value) {
        if (shape.access == Access.LANES) {
            VectorApi.species(code, element.type(), lanes);
            value.run();
            code.call(sumType, "broadcast", VectorApi.type("VectorSpecies"), element.primitive());
        } else {
            value.run();
        }
        return code.declare(sumType);
    }

    private void apply(int intOpcode, String vectorMethod) {
        if (shape.access == Access.LANES) {
            code.call(sumType, vectorMethod, VectorApi.type("Vector"));
        } else {
            code.op(sumType, intOpcode);
        }
    }

    /** Returns a local for each of some consecutive arrays. */
    private static List<Local> arrays(Assembler<?> code, Element element, Local arrays, Local first, int count) {
        List<Local> locals = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            entryAfter(code, arrays, first, index);
            locals.add(code.declareArray(element));
        }
        return locals;
    }

    /** Pushes {@code array[index + distance]}. */
    static void entryAfter(Assembler<?> code, Local array, Local index, int distance) {
        code.load(array);
        plus(code, index, distance);
        code.op(array.type().componentType(), Opcodes.IALOAD);
    }

    static void plus(Assembler<?> code, Local index, int distance) {
        code.load(index);
        code.push(distance);
        code.op(Opcodes.IADD);
    }

    private static Local times(Assembler<?> code, Local index, int factor) {
        code.load(index);
        code.push(factor);
        code.op(Opcodes.IMUL);
        return code.declare(int.class);
    }
}
