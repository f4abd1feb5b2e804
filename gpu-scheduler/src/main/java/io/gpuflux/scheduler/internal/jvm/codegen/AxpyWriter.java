package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.objectweb.asm.Opcodes;

/**
 * Generates the loops of a product that C2 vectorises by itself. The vectors are transposed, so that each column of the
 * matrix has an array with every vector's value there. An entry then adds its multiple of one such array to the array
 * of a row's sums, which BLAS calls axpy. Java 17 vectorises this only because every array is read at the same index.
 */
public final class AxpyWriter {
    /** The entries that share a loop, and so its start and its loads and stores of the sums. With six, C2 may give up. */
    private static final int FUSED = 4;

    // Loops hold no data, so all schedulers share what the JIT has made of them.
    private static final Map<Element, Loops> LOOPS = new ConcurrentHashMap<>();

    public interface Entries {
        /**
         * Adds the products of some entries of a row, in order, to the first {@code count} values of {@code sums[row]}.
         * A loop for two rows does the same for the next one, whose entries are {@code length} further on.
         */
        void run(
                int[] indexes,
                Object entries,
                int from,
                int to,
                int length,
                Object[] columns,
                Object[] sums,
                int row,
                int count);
    }

    /** A loop that takes a multiple of so many entries, from each of so many rows that read the same columns. */
    public record Tile(Entries loop, int rows, int terms) {}

    /** The loops for one element. Two rows that share their loads of the columns are a quarter faster than each alone. */
    public record Loops(Tile pair, Tile fused, Tile single) {}

    private AxpyWriter() {}

    public static Loops loops(Element element) {
        return LOOPS.computeIfAbsent(
                element, first -> new Loops(tile(element, 2, FUSED / 2), tile(element, 1, FUSED), tile(element, 1, 1)));
    }

    private static Tile tile(Element element, int rows, int terms) {
        Assembler<Entries> code = new Assembler<>(Entries.class);
        code.load(code.parameter(1));
        Local entries = code.declareArray(element);
        List<Local> sums = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            ProductWriter.entryAfter(code, code.parameter(6), code.parameter(7), row);
            sums.add(code.declareArray(element));
        }
        Local entry = code.parameter(2);
        code.loop(entry, code.parameter(3), terms, () -> {
            List<Local> columns = new ArrayList<>();
            for (int term = 0; term < terms; term++) {
                ProductWriter.entryAfter(code, code.parameter(0), entry, term);
                code.entry(code.parameter(5), code.declare(int.class));
                columns.add(code.declareArray(element));
            }
            List<Local> weights = new ArrayList<>();
            Local inRow = entry;
            for (int row = 0; row < rows; row++) {
                for (int term = 0; term < terms; term++) {
                    ProductWriter.entryAfter(code, entries, inRow, term);
                    weights.add(code.declare(element.primitive()));
                }
                code.load(inRow, code.parameter(4));
                code.op(Opcodes.IADD);
                inRow = code.declare(int.class);
            }
            code.push(0);
            Local lane = code.declare(int.class);
            code.loop(lane, code.parameter(8), () -> addProducts(code, sums, weights, columns, lane));
        });
        return new Tile(code.define(), rows, terms);
    }

    /** All is loaded before anything is stored, since C2 must take the arrays to overlap. */
    private static void addProducts(
            Assembler<?> code, List<Local> sums, List<Local> weights, List<Local> columns, Local lane) {
        Class<?> type = weights.get(0).type();
        Function<Local, Local> load = array -> {
            code.entry(array, lane);
            return code.declare(type);
        };
        List<Local> values = columns.stream().map(load).toList();
        List<Local> before = sums.stream().map(load).toList();
        for (int row = 0; row < sums.size(); row++) {
            code.load(sums.get(row), lane, before.get(row));
            for (int term = 0; term < values.size(); term++) {
                code.load(weights.get(row * values.size() + term), values.get(term));
                code.op(type, Opcodes.IMUL);
                code.op(type, Opcodes.IADD);
            }
            code.op(type, Opcodes.IASTORE);
        }
    }
}
