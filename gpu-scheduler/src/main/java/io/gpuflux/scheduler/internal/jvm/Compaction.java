package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopCode;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * Packs the rows of a block that a mask keeps. What a filter keeps is often a coin toss, so there is no branch on it:
 * the kept rows are listed, and their values then gathered. Where little is kept, the JDK's vectorised search
 * passes over the rest. It is for one thread.
 */
final class Compaction {
    private static final int[] NONE_KEPT = new int[Block.MOST_ROWS];

    // After a search that passed over few rows, the next one would too, so many rows are listed before it.
    private static final int SHORT_RUN = 8;
    private static final int LONG_RUN = 128;

    private static final int[] GATHER_OPERANDS = {0, 1, 2};
    private static final long[] NO_SCALARS = {};
    private static final Map<Element, Lazy<Loop>> GATHERS = new EnumMap<>(Element.class);

    static {
        for (Element element : Element.values()) {
            GATHERS.put(element, new Lazy<>(() -> LoopCode.gather(element).generate()));
        }
    }

    private final int[] kept = new int[Block.MOST_ROWS + 1];
    private final Map<Element, Object> packed = new EnumMap<>(Element.class);
    private int count;

    void clear() {
        count = 0;
    }

    /** Lists the rows of a range whose mask is 1, after those listed already, and returns how many they are. */
    int keep(int[] mask, int from, int to) {
        int next = count;
        for (int row = from; row < to; ) {
            int dropped = Arrays.mismatch(mask, row, to, NONE_KEPT, 0, to - row);
            if (dropped < 0) {
                break;
            }
            row += dropped;
            for (int end = Math.min(to, row + (dropped < SHORT_RUN ? LONG_RUN : SHORT_RUN)); row < end; row++) {
                kept[next] = row;
                next += mask[row];
            }
        }
        int added = next - count;
        count = next;
        return added;
    }

    /** Copies the numbers of the rows that were listed after so many, each plus a shift. */
    void copyRows(int skipped, int shift, int[] into, int at) {
        for (int i = skipped; i < count; i++) {
            into[at + i - skipped] = kept[i] + shift;
        }
    }

    /** Returns an array that starts with a register's listed rows. It is valid until the next call for that element. */
    Object gather(Element element, Object register) {
        Object into = packed.computeIfAbsent(element, first -> element.newArray(Block.MOST_ROWS));
        Objects.requireNonNull(GATHERS.get(element))
                .get()
                .run(new Object[] {register, kept, into}, NO_SCALARS, GATHER_OPERANDS, 0, count);
        return into;
    }
}
