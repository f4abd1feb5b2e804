package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/**
 * Generates the loops of a product that C2 vectorises by itself. The vectors are transposed, so that each column of the
 * matrix has an array with every vector's value there. An entry then adds its multiple of one such array to the array
 * of a row's sums, which BLAS calls axpy. Java 17 vectorises this only because every array is read at the same index.
 */
public final class AxpyWriter {
    /** The entries that share a loop, and so its start and its loads and stores of the sums. With six, C2 gives up. */
    public static final int FUSED = 4;

    /** The positions that are copied at once. Finding a vector's array and checking it costs more than one copy. */
    public static final int COPIED = 4;

    public interface Axpy {
        /** Adds some entries' products, in order, to the first {@code count} sums. */
        void run(int[] indexes, Object entries, int from, int to, Object[] columns, Object sums, int count);
    }

    public interface Transfer {
        /** Copies between {@code vectors[first + v][position + p]} and {@code lanes[at + p][v]}, for each v below the count. */
        void run(Object[] vectors, int first, int count, int position, Object[] lanes, int at);
    }

    /** The loops that copy one position, and {@link #COPIED} of them. */
    public record Transfers(Transfer single, Transfer several) {
        /** Does what a {@link Transfer} does, for some positions and the first so many arrays of lanes. */
        public void run(Object[] vectors, int first, int count, int position, Object[] lanes, int positions) {
            int at = 0;
            for (; at + COPIED <= positions; at += COPIED) {
                several.run(vectors, first, count, position + at, lanes, at);
            }
            for (; at < positions; at++) {
                single.run(vectors, first, count, position + at, lanes, at);
            }
        }
    }

    /**
     * The loops for one element.
     *
     * @param fused takes a multiple of {@link #FUSED} entries
     * @param scatter leaves zeros behind, for the next rows' sums
     */
    public record AxpyLoops(Transfers gather, Axpy fused, Axpy single, Transfers scatter) {}

    private AxpyWriter() {}

    public static AxpyLoops write(Element element) {
        return new AxpyLoops(
                transfers(element, true), axpy(element, FUSED), axpy(element, 1), transfers(element, false));
    }

    private static Axpy axpy(Element element, int fused) {
        Assembler<Axpy> code = new Assembler<>(Axpy.class);
        code.load(code.parameter(1));
        Local entries = code.declareArray(element);
        code.load(code.parameter(5));
        Local sums = code.declareArray(element);
        Local entry = code.parameter(2);
        code.loop(entry, code.parameter(3), fused, () -> {
            List<Local> values = new ArrayList<>();
            List<Local> columns = new ArrayList<>();
            for (int term = 0; term < fused; term++) {
                ProductWriter.entryAfter(code, entries, entry, term);
                values.add(code.declare(element.primitive()));
                ProductWriter.entryAfter(code, code.parameter(0), entry, term);
                code.entry(code.parameter(4), code.declare(int.class));
                columns.add(code.declareArray(element));
            }
            code.push(0);
            Local lane = code.declare(int.class);
            code.loop(
                    lane,
                    code.parameter(6),
                    () -> code.setEntry(sums, lane, () -> {
                        code.entry(sums, lane);
                        for (int term = 0; term < fused; term++) {
                            code.load(values.get(term));
                            code.entry(columns.get(term), lane);
                            code.op(element.primitive(), Opcodes.IMUL);
                            code.op(element.primitive(), Opcodes.IADD);
                        }
                    }));
        });
        return code.define();
    }

    private static Transfers transfers(Element element, boolean gathers) {
        return new Transfers(transfer(element, gathers, 1), transfer(element, gathers, COPIED));
    }

    private static Transfer transfer(Element element, boolean gathers, int width) {
        Assembler<Transfer> code = new Assembler<>(Transfer.class);
        List<Local> positions = new ArrayList<>();
        List<Local> arrays = new ArrayList<>();
        for (int p = 0; p < width; p++) {
            ProductWriter.plus(code, code.parameter(3), p);
            positions.add(code.declare(int.class));
            code.load(code.parameter(4));
            ProductWriter.plus(code, code.parameter(5), p);
            code.op(Opcodes.AALOAD);
            arrays.add(code.declareArray(element));
        }
        code.push(0);
        Local lane = code.declare(int.class);
        code.loop(lane, code.parameter(2), () -> {
            code.load(code.parameter(0), code.parameter(1), lane);
            code.op(Opcodes.IADD);
            code.op(Opcodes.AALOAD);
            Local vector = code.declareArray(element);
            for (int p = 0; p < width; p++) {
                Local position = positions.get(p);
                Local lanes = arrays.get(p);
                if (gathers) {
                    code.setEntry(lanes, lane, () -> code.entry(vector, position));
                } else {
                    code.setEntry(vector, position, () -> code.entry(lanes, lane));
                    code.setEntry(lanes, lane, () -> code.push(element.type(), 0));
                }
            }
        });
        return code.define();
    }
}
