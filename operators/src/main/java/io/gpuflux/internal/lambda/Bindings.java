package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Makes the nodes that stand for captured values, and remembers which captured value each node came from. */
final class Bindings {
    private final CapturedValues captured;
    private final Logic logic;
    private final Nodes nodes;
    private final Map<Integer, Integer> arguments = new LinkedHashMap<>();
    private final Map<Integer, Integer> tables = new LinkedHashMap<>();
    private final Map<Integer, Access> origins = new HashMap<>();
    private final BitSet streamed = new BitSet();
    private int classified;

    Bindings(CapturedValues captured, Logic logic) {
        this.captured = captured;
        this.logic = logic;
        this.nodes = logic.nodes;
    }

    /** Returns the node for a captured primitive: a constant if it is pinned, and otherwise a kernel argument. */
    int scalar(int step) {
        Object box = captured.object(step);
        Primitive primitive = Objects.requireNonNull(Primitive.boxedBy(box.getClass()));
        if (captured.isPinned(captured.access(step))) {
            return nodes.constant(primitive.type, Primitive.bits(box));
        }
        int argument = arguments.computeIfAbsent(step, added -> nodes.argument(primitive.type, Primitive.bits(box)));
        origins.put(argument, captured.access(step));
        return primitive == Primitive.BOOLEAN ? logic.asInt(logic.isTrue(argument)) : argument;
    }

    /** Returns an entry of a primitive array, at an index that is within it or is 0. */
    int lookup(int array, int index) {
        return nodes.lookup(
                tables.computeIfAbsent(
                        array, added -> nodes.table(TableSnapshots.snapshot(captured.object(array), null))),
                index);
    }

    /** Notes that a node holds a captured value, so that the value can be pinned if a loop's end depends on it. */
    void derive(int node, Access access) {
        origins.put(node, access);
    }

    int[] scalarSteps() {
        return arguments.keySet().stream().mapToInt(Integer::intValue).toArray();
    }

    /** Returns the step of each captured array, by its table's slot. */
    Map<Integer, Integer> arraySteps() {
        return tables.entrySet().stream().collect(Collectors.toUnmodifiableMap(Map.Entry::getValue, Map.Entry::getKey));
    }

    /**
     * Pins the captured values that decide these nodes, and tells whether any was not pinned before. Nodes that depend
     * on the stream's values are skipped, since no pinning makes them constant.
     */
    boolean pin(Collection<Integer> roots) {
        BitSet needed = new BitSet();
        roots.stream().filter(root -> !isStreamed(root)).forEach(needed::set);
        List<Access> accesses = new ArrayList<>();
        for (int node = needed.length() - 1; node >= 0; node = needed.previousSetBit(node - 1)) {
            Access origin = origins.get(node);
            if (origin != null) {
                accesses.add(origin);
            } else {
                nodes.get(node).operands().forEach(needed::set);
            }
        }
        return captured.pin(accesses);
    }

    private boolean isStreamed(int node) {
        for (; classified <= node; classified++) {
            Node next = nodes.get(classified);
            streamed.set(
                    classified,
                    next instanceof Node.Input
                            || next instanceof Node.Position
                            || next.operands().stream().anyMatch(streamed::get));
        }
        return streamed.get(node);
    }
}
