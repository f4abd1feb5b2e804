package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.BitCopy;
import io.gpuflux.scheduler.internal.jvm.codegen.Schedule;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One thread's working arrays, kept from batch to batch within a budget. What they hold is left as it was. */
final class Scratch {
    static final long BUDGET_BYTES = 32L << 20;

    /**
     * With its header of 16 bytes, a register is a whole number of cache lines, so that those made together are aligned
     * alike. It is also some lines off a multiple of 4 KiB, at which a load would wait for an unrelated store.
     */
    private static final int REGISTER_SLACK_BYTES = 5 * 64 - 16;

    private static final int REGISTERS_MADE_TOGETHER = 16;

    /** Arrays for different uses can be live at once. */
    enum Use {
        INTERLEAVED,
        VECTORS,
        OTHER_VECTORS,
        SCANNED
    }

    final BitCopy bitCopy = new BitCopy(Block.MOST_ROWS);

    private final Map<Use, Map<Element, List<Object>>> shelves = new EnumMap<>(Use.class);
    private final Map<Element, Object[]> tables = new EnumMap<>(Element.class);
    private final Map<Element, Object> lent = new EnumMap<>(Element.class);
    private final Map<Element, Deque<Object>> registers = new EnumMap<>(Element.class);
    private final IdentityHashMap<Schedule, Uniforms> uniforms = new IdentityHashMap<>(4);
    private final Compaction compaction = new Compaction();
    private long bytes;

    /** Returns a register, which is the caller's until it gives it back. */
    Object borrowRegister(Element element) {
        Deque<Object> free = registers.computeIfAbsent(element, first -> new ArrayDeque<>());
        if (free.isEmpty()) {
            int length = Block.MOST_ROWS + REGISTER_SLACK_BYTES / element.bytes();
            Collections.addAll(
                    free, (Object[]) Array.newInstance(element.primitive(), REGISTERS_MADE_TOGETHER, length));
            bytes += (long) REGISTERS_MADE_TOGETHER * length * element.bytes();
        }
        return free.pop();
    }

    void giveBackRegister(Element element, Object register) {
        Objects.requireNonNull(registers.get(element)).push(register);
    }

    /** Returns so many arrays of at least this length. */
    Object[] arrays(Use use, Element element, int count, int length) {
        List<Object> shelf = shelf(use, element, count);
        Object[] arrays = new Object[count];
        for (int index = 0; index < count; index++) {
            arrays[index] = longEnough(shelf, element, index, length);
        }
        return arrays;
    }

    /** Returns one of those arrays. */
    Object array(Use use, Element element, int index, int length) {
        return longEnough(shelf(use, element, index + 1), element, index, length);
    }

    private List<Object> shelf(Use use, Element element, int count) {
        List<Object> shelf = shelves.computeIfAbsent(use, first -> new EnumMap<>(Element.class))
                .computeIfAbsent(element, first -> new ArrayList<>());
        while (shelf.size() < count) {
            shelf.add(element.newArray(0));
        }
        return shelf;
    }

    private Object longEnough(List<Object> shelf, Element element, int index, int length) {
        if (Array.getLength(shelf.get(index)) < length) {
            bytes += (long) length * element.bytes() - bytes(element, shelf.set(index, element.newArray(length)));
        }
        return shelf.get(index);
    }

    /** Returns at least so many short arrays of at least this length, at a cost that does not grow with their number. */
    Object[] table(Element element, int count, int length) {
        Object[] table = tables.getOrDefault(element, new Object[] {element.newArray(0)});
        if (table.length < count || Array.getLength(table[0]) < length) {
            // It grows both ways if it can, so that two matrices which take turns do not each replace it.
            int most = Math.max(count, table.length);
            int longest = Math.max(length, Array.getLength(table[0]));
            boolean grows = (long) most * longest * element.bytes() <= BUDGET_BYTES / 2;
            bytes -= table.length * bytes(element, table[0]);
            table = new Object[grows ? most : count];
            Arrays.setAll(table, index -> element.newArray(grows ? longest : length));
            bytes += table.length * bytes(element, table[0]);
            tables.put(element, table);
        }
        return table;
    }

    /** Returns a schedule's scalars, which are kept until the batch ends. */
    Uniforms uniforms(Schedule schedule, Captures captures) {
        Uniforms known = uniforms.get(schedule);
        if (known == null || !known.captures.equals(captures)) {
            known = new Uniforms(schedule, captures);
            uniforms.put(schedule, known);
        }
        return known;
    }

    /** Returns the thread's compaction, with no row listed. */
    Compaction compaction() {
        compaction.clear();
        return compaction;
    }

    /** Returns an array of any length, which is the caller's until it gives that or a longer one back. */
    Object borrow(Element element) {
        Object array = lent.remove(element);
        bytes -= array == null ? 0 : bytes(element, array);
        return array == null ? element.newArray(0) : array;
    }

    void giveBack(Element element, Object array) {
        bytes += lent.putIfAbsent(element, array) == null ? bytes(element, array) : 0;
    }

    /** Ends a batch, and lets go of everything if it is over the budget. */
    void trim() {
        uniforms.clear();
        if (bytes > BUDGET_BYTES) {
            shelves.clear();
            tables.clear();
            lent.clear();
            registers.clear();
            bytes = 0;
        }
    }

    long bytes() {
        return bytes;
    }

    private static long bytes(Element element, Object array) {
        return (long) Array.getLength(array) * element.bytes();
    }
}
