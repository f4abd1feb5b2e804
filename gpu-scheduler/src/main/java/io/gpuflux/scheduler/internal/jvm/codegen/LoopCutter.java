package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Decides what the loop of each group stores, counts and flags, and so which values cross from one loop to another. */
final class LoopCutter {
    /** A loop that counts many more histograms is too long for HotSpot to compile. */
    private static final int COUNTS_IN_A_LOOP = 8;

    private final Dataflow flow;
    private final List<Group> groups;
    private final List<Element> columns;
    private final int[] groupOf;
    private final boolean[] stored;

    private LoopCutter(Dataflow flow, List<Group> groups, List<Element> columns) {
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
        for (int index = 0; index < groups.size(); index++) {
            storeWhatOthersRead(index);
            storeFunctionsForRareArms(index);
        }
    }

    /** Returns how many of the last groups count histograms. If that is more than one, they must have no members. */
    static int countingLoops(Computation computation) {
        return (computation.counts().size() + COUNTS_IN_A_LOOP - 1) / COUNTS_IN_A_LOOP;
    }

    /** Returns the loops of some groups. A group that is too long for HotSpot to compile is halved. */
    static List<LoopCut> cut(Dataflow flow, List<Group> groups, List<Element> columns) {
        LoopCutter cutter = new LoopCutter(flow, groups, columns);
        List<LoopCut> cuts = new ArrayList<>();
        List<Group> halved = new ArrayList<>();
        for (int index = 0; index < groups.size(); index++) {
            LoopCut cut = cutter.cut(index);
            cuts.add(cut);
            List<Integer> members = groups.get(index).members();
            if (members.size() <= 1 || cut.code().isCompilable()) {
                halved.add(groups.get(index));
            } else {
                halved.add(new Group(members.subList(0, members.size() / 2), LoopCode.Kind.SCALAR));
                halved.add(new Group(members.subList(members.size() / 2, members.size()), LoopCode.Kind.SCALAR));
            }
        }
        if (halved.size() > groups.size()) {
            return cut(flow, halved, columns);
        }
        cutter.unscheduledRoots().ifPresent(cuts::add);
        return cuts;
    }

    private void storeWhatOthersRead(int index) {
        Group group = groups.get(index);
        for (int member : group.members()) {
            // A vector loop stores a flag almost for nothing, which spares a mending loop from working it out.
            stored[member] = flow.isResult(member)
                    || (flow.isCounted(member) && index != groups.size() - 1)
                    || (group.kind().isSimd() && flow.isFlag(member) && member != flow.computation.failed());
            for (int user : flow.users(member)) {
                stored[member] |= groupOf[user] != index;
            }
        }
    }

    /**
     * A rare arm computes again what no earlier loop has stored, but not a function. That would bring its own rare arm
     * along, and so on back to the input, until each loop of a long chain held all those before it.
     */
    private void storeFunctionsForRareArms(int index) {
        IntPredicate earlier = id ->
                flow.isScheduled(id) && groupOf[id] != index && (stored[id] || Dataflow.hasRareArm(flow.nodes.get(id)));
        for (int id : flow.reach(groups.get(index).members(), earlier.or(flow::isUniform))) {
            stored[id] |= earlier.test(id);
        }
    }

    private LoopCut cut(int index) {
        List<Integer> members = groups.get(index).members();
        LoopBuilder loop =
                new LoopBuilder(flow, columns, groups.get(index).kind(), id -> stored[id] && groupOf[id] != index);
        if (members.size() == 1 && flow.isMendedInPlace(members.get(0))) {
            return loop.mending(members.get(0));
        }
        List<Integer> writes = members.stream().filter(id -> stored[id]).toList();
        List<Integer> flags = members.stream().filter(flow::isFlag).toList();
        int after = groups.size() - 1 - index;
        List<Computation.Count> counts = flow.computation.counts().stream()
                .skip((long) after * COUNTS_IN_A_LOOP)
                .limit(COUNTS_IN_A_LOOP)
                .toList();
        int gate = flow.computation.gate();
        boolean gated = !counts.isEmpty() || (after == 0 && writes.stream().anyMatch(id -> id != gate));
        return loop.computing(writes, counts, flags, gated ? gate : Node.NONE);
    }

    /** Returns the loop for roots that no other computes and that a plain copy of a column would not give. */
    private Optional<LoopCut> unscheduledRoots() {
        List<Integer> writes = flow.computation.results().stream()
                .filter(id -> flow.isUniform(id)
                        || flow.isOfItem(id)
                        || (flow.nodes.get(id) instanceof Node.Input input
                                && columns.get(input.column()) != LoopCut.element(input)))
                .distinct()
                .toList();
        int failed = flow.computation.failed();
        List<Integer> flags = failed == Node.NONE || flow.isScheduled(failed) ? List.of() : List.of(failed);
        if (writes.isEmpty() && flags.isEmpty()) {
            return Optional.empty();
        }
        LoopBuilder loop = new LoopBuilder(flow, columns, LoopCode.Kind.SCALAR, id -> false);
        return Optional.of(loop.computing(writes, List.of(), flags, Node.NONE));
    }
}
