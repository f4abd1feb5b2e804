package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.Opcodes;

/** Generates the loops that transpose vectors: from an array for each vector to an array for each position, and back. */
public final class TransposeWriter {
    /** The positions that are copied at once. Finding a vector's array and checking it costs more than one copy. */
    public static final int COPIED = 4;

    // Loops hold no data, so all schedulers share what the JIT has made of them.
    private static final Map<Element, Transfers> GATHERS = new ConcurrentHashMap<>();
    private static final Map<Element, Transfers> SCATTERS = new ConcurrentHashMap<>();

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

    private TransposeWriter() {}

    /** Returns the loops that copy from vectors to lanes. */
    public static Transfers gather(Element element) {
        return GATHERS.computeIfAbsent(element, first -> transfers(element, true));
    }

    /** Returns the loops that copy from lanes to vectors. */
    public static Transfers scatter(Element element) {
        return SCATTERS.computeIfAbsent(element, first -> transfers(element, false));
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
                }
            }
        });
        return code.define();
    }
}
