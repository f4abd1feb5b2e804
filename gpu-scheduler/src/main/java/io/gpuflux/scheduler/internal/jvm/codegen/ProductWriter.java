package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/**
 * Generates the plain loop over compressed rows, for a fixed number of vectors at once. Each vector has a sum of its
 * own, taken in the order of the entries, so its result does not depend on that number.
 */
public final class ProductWriter {
    public interface Product {
        /** Multiplies the vectors from {@code xs[first]} on into those from {@code ys[first]} on. */
        void run(int[] offsets, int[] indexes, Object entries, Object[] xs, Object[] ys, int first);
    }

    private final Assembler<Product> code = new Assembler<>(Product.class);
    private final Local offsets = code.parameter(0);
    private final Local indexes = code.parameter(1);
    private final Element element;
    private final int width;
    private final Local entries;
    private final List<Local> xs;
    private final List<Local> ys;

    private ProductWriter(Element element, int width) {
        this.element = element;
        this.width = width;
        code.load(code.parameter(2));
        entries = code.declareArray(element);
        xs = vectors(code.parameter(3), code.parameter(5));
        ys = vectors(code.parameter(4), code.parameter(5));
    }

    public static Product write(Element element, int width) {
        return new ProductWriter(element, width).rows();
    }

    private Product rows() {
        code.load(offsets);
        code.op(Opcodes.ARRAYLENGTH);
        code.push(1);
        code.op(Opcodes.ISUB);
        Local rows = code.declare(int.class);
        Local entry = zero(Element.INT);
        Local row = zero(Element.INT);
        code.loop(row, rows, () -> {
            List<Local> sums = new ArrayList<>();
            for (int vector = 0; vector < width; vector++) {
                sums.add(zero(element));
            }
            entryAfter(offsets, row, 1);
            code.loop(entry, code.declare(int.class), () -> accumulate(entry, sums));
            for (int vector = 0; vector < width; vector++) {
                Local sum = sums.get(vector);
                code.setEntry(ys.get(vector), row, () -> code.load(sum));
            }
        });
        return code.define();
    }

    private void accumulate(Local entry, List<Local> sums) {
        code.entry(entries, entry);
        Local value = code.declare(element.primitive());
        code.entry(indexes, entry);
        Local column = code.declare(int.class);
        for (int vector = 0; vector < width; vector++) {
            code.load(sums.get(vector), value);
            code.entry(xs.get(vector), column);
            code.op(element.primitive(), Opcodes.IMUL);
            code.op(element.primitive(), Opcodes.IADD);
            code.store(sums.get(vector));
        }
    }

    private List<Local> vectors(Local arrays, Local first) {
        List<Local> vectors = new ArrayList<>();
        for (int vector = 0; vector < width; vector++) {
            entryAfter(arrays, first, vector);
            vectors.add(code.declareArray(element));
        }
        return vectors;
    }

    private void entryAfter(Local array, Local index, int distance) {
        code.load(array, index);
        code.push(distance);
        code.op(Opcodes.IADD);
        code.op(array.type().componentType(), Opcodes.IALOAD);
    }

    private Local zero(Element of) {
        code.push(of.type(), 0);
        return code.declare(of.primitive());
    }
}
