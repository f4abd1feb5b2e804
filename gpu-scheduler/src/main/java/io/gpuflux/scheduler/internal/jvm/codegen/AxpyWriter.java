package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.Opcodes;

/**
 * Generates the loops of a product that C2 vectorises by itself. The vectors are transposed, so that each column of the
 * matrix has an array with every vector's value there. An entry then adds its multiple of one such array to the array
 * of a row's sums, which BLAS calls axpy. Java 17 vectorises this only because every array is read at the same index.
 */
public final class AxpyWriter {
    /** The entries that share a loop, and so its start and its loads and stores of the sums. With six, C2 gives up. */
    public static final int FUSED = 4;

    // Loops hold no data, so all schedulers share what the JIT has made of them.
    private static final Map<Element, Loops> LOOPS = new ConcurrentHashMap<>();

    public interface Entries {
        /** Adds some entries' products, in order, to the first {@code count} sums. */
        void run(int[] indexes, Object entries, int from, int to, Object[] columns, Object sums, int count);
    }

    /** The loops for one element. {@code fused} takes a multiple of {@link #FUSED} entries. */
    public record Loops(Entries fused, Entries single) {}

    private AxpyWriter() {}

    public static Loops loops(Element element) {
        return LOOPS.computeIfAbsent(element, first -> new Loops(axpy(element, FUSED), axpy(element, 1)));
    }

    private static Entries axpy(Element element, int fused) {
        Assembler<Entries> code = new Assembler<>(Entries.class);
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
}
