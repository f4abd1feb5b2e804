package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One loop, cut out of a computation: its code, and what its operands stand for. In the code's order, those are the
 * values that it reads, its tables, the value that it mends or those that it writes, its arguments and its flags.
 *
 * @param mended the node whose usual values it writes over, or {@link Node#NONE}
 */
record LoopCut(
        LoopCode code,
        List<Integer> reads,
        List<Integer> tables,
        int mended,
        List<Integer> writes,
        List<Integer> arguments,
        List<Integer> flags) {

    /** Returns the loops of some groups. A group that is too long for HotSpot to compile is halved. */
    static List<LoopCut> all(Dataflow flow, List<Group> groups, List<Element> columns) {
        Cutter cutter = new Cutter(flow, groups, columns);
        List<LoopCut> cuts = new ArrayList<>();
        List<Group> halved = new ArrayList<>();
        for (int index = 0; index < groups.size(); index++) {
            LoopCut cut = cutter.cut(index);
            cuts.add(cut);
            List<Integer> members = groups.get(index).members();
            if (members.size() <= 1 || cut.code.isCompilable()) {
                halved.add(groups.get(index));
            } else {
                halved.add(new Group(members.subList(0, members.size() / 2), LoopCode.Kind.SCALAR));
                halved.add(new Group(members.subList(members.size() / 2, members.size()), LoopCode.Kind.SCALAR));
            }
        }
        if (halved.size() > groups.size()) {
            return all(flow, halved, columns);
        }
        cutter.unscheduledRoots().ifPresent(cuts::add);
        return cuts;
    }

    /** Returns the element of the register for a node. */
    static Element element(Node node) {
        return Element.of(node.type() == Type.BOOLEAN ? Type.INT : node.type());
    }

    private static final class Cutter {
        private final Dataflow flow;
        private final List<Group> groups;
        private final List<Element> columns;

        private final int[] groupOf;
        private final boolean[] stored;

        Cutter(Dataflow flow, List<Group> groups, List<Element> columns) {
            this.flow = flow;
            this.groups = groups;
            this.columns = columns;

            groupOf = new int[flow.nodes.size()];
            stored = new boolean[groupOf.length];
            for (int index = 0; index < groups.size(); index++) {
                for (int member : groups.get(index).members()) {
                    groupOf[member] = index;
                }
            }
            for (Group group : groups) {
                for (int member : group.members()) {
                    // A vector loop stores a flag almost for nothing, which spares a mending loop from working it out.
                    stored[member] = flow.isResult(member)
                            || (flow.isCounted(member) && groupOf[member] != groups.size() - 1)
                            || (group.kind().isSimd() && flow.isFlag(member) && member != flow.computation.failed());
                    for (int user : flow.users(member)) {
                        stored[member] |= groupOf[user] != groupOf[member];
                    }
                }
            }
        }

        LoopCut cut(int index) {
            Group group = groups.get(index);
            // A rare arm computes again what no earlier loop has stored.
            IntPredicate earlier = id -> stored[id] && groupOf[id] != index;
            if (group.members().size() == 1
                    && flow.isMendedInPlace(group.members().get(0))) {
                int first = group.members().get(0);
                List<Integer> operands = flow.nodes.get(first).operands();
                return cut(
                        earlier, first, List.of(operands.get(2)), List.of(), List.of(), operands.get(0), group.kind());
            }
            List<Integer> writes =
                    group.members().stream().filter(id -> stored[id]).toList();
            List<Integer> flags = group.members().stream().filter(flow::isFlag).toList();
            boolean last = index == groups.size() - 1;
            List<Computation.Count> counts = last ? flow.computation.counts() : List.of();
            int gate = flow.computation.gate();
            boolean gated = last && (!counts.isEmpty() || writes.stream().anyMatch(id -> id != gate));
            return cut(earlier, Node.NONE, writes, counts, flags, gated ? gate : Node.NONE, group.kind());
        }

        /** Returns the loop for roots that no other computes and that a plain copy of a column would not give. */
        Optional<LoopCut> unscheduledRoots() {
            List<Integer> writes = flow.computation.results().stream()
                    .filter(id -> flow.isUniform(id)
                            || (flow.nodes.get(id) instanceof Node.Input input
                                    && columns.get(input.column()) != element(input)))
                    .distinct()
                    .toList();
            int failed = flow.computation.failed();
            List<Integer> flags = failed == Node.NONE || flow.isScheduled(failed) ? List.of() : List.of(failed);
            return writes.isEmpty() && flags.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            cut(id -> false, Node.NONE, writes, List.of(), flags, Node.NONE, LoopCode.Kind.SCALAR));
        }

        /** When mending, the one value is the rare arm, and the gate is the condition under which it is not stored. */
        private LoopCut cut(
                IntPredicate earlier,
                int mended,
                List<Integer> values,
                List<Computation.Count> counts,
                List<Integer> flags,
                int gate,
                LoopCode.Kind kind) {
            List<Integer> roots = new ArrayList<>(values);
            roots.addAll(flags);
            counts.forEach(count -> count.roots().forEach(roots::add));
            if (gate != Node.NONE) {
                roots.add(gate);
            }
            Set<Integer> needed = flow.reach(roots, id -> earlier.test(id) || flow.isUniform(id));
            List<Integer> reads = needed.stream()
                    .filter(id -> !flow.isUniform(id)
                            && (earlier.test(id)
                                    || flow.nodes.get(id).operands().isEmpty()))
                    .toList();
            // C2 does not vectorise a loop that reads at one offset and writes at another, in case the arrays overlap.
            boolean inPlace = kind != LoopCode.Kind.AUTO_VECTORISED;
            List<LoopCode.Operand> arrays = new ArrayList<>();
            for (int read : reads) {
                Node node = flow.nodes.get(read);
                arrays.add(
                        inPlace && node instanceof Node.Input input
                                ? new LoopCode.Operand(columns.get(input.column()), true)
                                : new LoopCode.Operand(element(node), false));
            }

            Nodes nodes = new Nodes();
            Map<Integer, Integer> moved = new HashMap<>();
            List<Integer> tables = new ArrayList<>();
            List<Integer> arguments = new ArrayList<>();
            // Constants stand where they are first used, so that the code does not depend on what came before the loop.
            IntUnaryOperator copied =
                    id -> moved.computeIfAbsent(id, constant -> nodes.copyOnto(flow.nodes.get(constant)));
            for (int id : needed) {
                Node node = flow.nodes.get(id);
                if (node instanceof Node.Constant) {
                    continue;
                } else if (reads.contains(id)) {
                    node = new Node.Input(node.type(), reads.indexOf(id));
                } else if (flow.isUniform(id)) {
                    node = new Node.Argument(node.type(), arguments.size());
                    arguments.add(id);
                } else if (node instanceof Node.Lookup lookup) {
                    if (!tables.contains(lookup.table())) {
                        tables.add(lookup.table());
                        arrays.add(new LoopCode.Operand(lookup.element(), false));
                    }
                    node = new Node.Lookup(
                            lookup.element(), reads.size() + tables.indexOf(lookup.table()), lookup.index());
                }
                moved.put(
                        id,
                        nodes.copyOnto(
                                node,
                                node.operands().stream()
                                        .mapToInt(copied::applyAsInt)
                                        .toArray()));
            }

            List<LoopCode.Store> stores = new ArrayList<>();
            for (int value : values) {
                stores.add(new LoopCode.Store(
                        copied.applyAsInt(value), arrays.size(), gate != Node.NONE && value != gate));
                arrays.add(new LoopCode.Operand(element(flow.nodes.get(value)), false));
            }
            int condition = gate == Node.NONE ? Node.NONE : copied.applyAsInt(gate);
            List<Integer> flagged = flags.stream().map(copied::applyAsInt).toList();
            // The gate has tested a mask that is the same.
            List<Computation.Count> counted = counts.stream()
                    .map(count -> new Computation.Count(
                                    count.mask() == gate ? Node.NONE : count.mask(), count.code(), count.sample())
                            .renumbered(copied))
                    .toList();

            int test = mended == Node.NONE ? condition : nodes.apply(Op.NOT, condition);
            LoopCode code = new LoopCode(
                    IntStream.range(0, nodes.size()).mapToObj(nodes::get).toList(),
                    List.copyOf(arrays),
                    arguments.size(),
                    List.copyOf(stores),
                    counted,
                    test,
                    flagged,
                    kind);
            return new LoopCut(code, reads, tables, mended, mended == Node.NONE ? values : List.of(), arguments, flags);
        }
    }
}
