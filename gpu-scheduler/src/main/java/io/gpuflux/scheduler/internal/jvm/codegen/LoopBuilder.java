package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Copies what one loop needs out of a computation, and numbers its nodes, arrays and scalars from 0. It is used once. */
final class LoopBuilder {
    private final Dataflow flow;
    private final List<Element> columns;
    private final LoopCode.Kind kind;
    private final IntPredicate earlier;

    private final Nodes nodes = new Nodes();
    private final Map<Integer, Integer> moved = new HashMap<>();
    private final List<LoopCode.Operand> arrays = new ArrayList<>();
    private final List<LoopCode.Store> stores = new ArrayList<>();
    private final List<Integer> reads = new ArrayList<>();
    private final List<Integer> tables = new ArrayList<>();
    private final List<Integer> arguments = new ArrayList<>();

    /** Starts a loop that reads the nodes which pass {@code earlier} from registers. */
    LoopBuilder(Dataflow flow, List<Element> columns, LoopCode.Kind kind, IntPredicate earlier) {
        this.flow = flow;
        this.columns = columns;
        this.kind = kind;
        this.earlier = earlier;
    }

    /** Returns the loop that stores, counts and flags these. If there is a gate, only it and the flags are for every row. */
    LoopCut computing(List<Integer> writes, List<Computation.Count> counts, List<Integer> flags, int gate) {
        List<Integer> roots = new ArrayList<>(writes);
        roots.addAll(flags);
        counts.forEach(count -> count.roots().forEach(roots::add));
        if (gate != Node.NONE) {
            roots.add(gate);
        }
        copy(roots);
        writes.forEach(value -> store(value, gate != Node.NONE && value != gate));
        int condition = gate == Node.NONE ? Node.NONE : copied(gate);
        List<Integer> flagged = flags.stream().map(this::copied).toList();
        // A mask that is the gate need not be tested again.
        List<Computation.Count> counted = counts.stream()
                .map(count -> new Computation.Count(
                                count.mask() == gate ? Node.NONE : count.mask(),
                                count.code(),
                                count.sample(),
                                count.counters())
                        .renumbered(this::copied))
                .toList();
        return new LoopCut(
                code(counted, condition, flagged), reads, tables, Node.NONE, writes, arguments, List.of(), flags);
    }

    /** Returns the loop that stores a node's rare arm in the rows where its condition is false. */
    LoopCut mending(int mended) {
        int usual = flow.nodes.get(mended).operands().get(0);
        int rareArm = flow.nodes.get(mended).operands().get(2);
        copy(List.of(rareArm, usual));
        store(rareArm, true);
        LoopCode code = code(List.of(), nodes.apply(Op.NOT, copied(usual)), List.of());
        return new LoopCut(code, reads, tables, mended, List.of(), arguments, List.of(), List.of());
    }

    private void copy(List<Integer> roots) {
        Set<Integer> needed = flow.reach(roots, earlier.or(flow::isUniform));
        for (int id : needed) {
            if (isRead(id)) {
                reads.add(id);
                arrays.add(source(id));
            }
        }
        for (int id : needed) {
            if (!(flow.nodes.get(id) instanceof Node.Constant)) {
                Node node = inLoop(id);
                int[] operands = node.operands().stream().mapToInt(this::copied).toArray();
                moved.put(id, nodes.copyOnto(node, operands));
            }
        }
    }

    private boolean isRead(int id) {
        return !flow.isUniform(id)
                && (earlier.test(id) || flow.nodes.get(id).operands().isEmpty());
    }

    private LoopCode.Operand source(int id) {
        Node read = flow.nodes.get(id);
        if (flow.isOfItem(id)) {
            int column = ((Node.Input) read).column();
            return new LoopCode.Operand(columns.get(column), true, column);
        }
        // C2 does not vectorise a loop that reads at one offset and writes at another, in case the arrays overlap.
        return kind != LoopCode.Kind.AUTO_VECTORISED && read instanceof Node.Input input
                ? new LoopCode.Operand(columns.get(input.column()), true)
                : new LoopCode.Operand(LoopCut.element(read), false);
    }

    /** Returns what stands for a node in the loop, with its operands not yet renumbered. */
    private Node inLoop(int id) {
        Node node = flow.nodes.get(id);
        if (isRead(id)) {
            return new Node.Input(node.type(), reads.indexOf(id));
        } else if (flow.isUniform(id)) {
            arguments.add(id);
            return new Node.Argument(node.type(), arguments.size() - 1);
        } else if (node instanceof Node.Lookup lookup) {
            if (!tables.contains(lookup.table())) {
                tables.add(lookup.table());
                arrays.add(new LoopCode.Operand(lookup.element(), false));
            }
            return new Node.Lookup(lookup.element(), reads.size() + tables.indexOf(lookup.table()), lookup.index());
        }
        return node;
    }

    /** A constant is copied where it is first used, so that the code does not depend on what came before the loop. */
    private int copied(int id) {
        return moved.computeIfAbsent(id, constant -> nodes.copyOnto(flow.nodes.get(constant)));
    }

    private void store(int value, boolean gated) {
        stores.add(new LoopCode.Store(copied(value), arrays.size(), gated));
        arrays.add(new LoopCode.Operand(LoopCut.element(flow.nodes.get(value)), false));
    }

    private LoopCode code(List<Computation.Count> counts, int gate, List<Integer> flags) {
        return new LoopCode(
                IntStream.range(0, nodes.size()).mapToObj(nodes::get).toList(),
                List.copyOf(arrays),
                arguments.size(),
                List.copyOf(stores),
                counts,
                gate,
                flags,
                kind);
    }
}
