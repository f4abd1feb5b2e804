package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives one code to loops that differ only in some constants, by making those arguments. The translator unrolls the user's
 * loops, and HotSpot would otherwise compile each round by itself, for seconds in all.
 */
final class Rerolling {
    /** Two loops may be alike by chance, and are faster with their constants. */
    private static final int FEWEST_ROUNDS = 3;

    private Rerolling() {}

    static List<LoopCut> of(List<LoopCut> cuts) {
        Map<LoopCode, List<Integer>> alike = new HashMap<>();
        for (int index = 0; index < cuts.size(); index++) {
            alike.computeIfAbsent(withoutConstants(cuts.get(index).code()), shape -> new ArrayList<>())
                    .add(index);
        }
        List<LoopCut> rerolled = new ArrayList<>(cuts);
        for (List<Integer> rounds : alike.values()) {
            if (rounds.size() >= FEWEST_ROUNDS) {
                BitSet differing = differing(
                        rounds.stream().map(round -> cuts.get(round).code()).toList());
                rounds.forEach(round -> rerolled.set(round, passing(differing, cuts.get(round))));
            }
        }
        return rerolled;
    }

    private static LoopCode withoutConstants(LoopCode code) {
        List<Node> nodes = new ArrayList<>(code.nodes());
        nodes.replaceAll(node -> node instanceof Node.Constant ? new Node.Constant(node.type(), 0) : node);
        return code.with(nodes, code.scalars());
    }

    private static BitSet differing(List<LoopCode> codes) {
        List<Node> model = codes.get(0).nodes();
        BitSet differing = new BitSet();
        for (LoopCode code : codes) {
            for (int id = 0; id < model.size(); id++) {
                if (!code.nodes().get(id).equals(model.get(id))) {
                    differing.set(id);
                }
            }
        }
        return differing;
    }

    /** Returns a loop that is passed some of its constants, after its other arguments. */
    private static LoopCut passing(BitSet constants, LoopCut cut) {
        List<Node> nodes = new ArrayList<>(cut.code().nodes());
        List<Node> passed = new ArrayList<>();
        constants.stream().forEach(id -> {
            Node constant = nodes.get(id);
            nodes.set(id, new Node.Argument(constant.type(), cut.code().scalars() + passed.size()));
            passed.add(constant);
        });
        LoopCode code = cut.code().with(nodes, cut.code().scalars() + passed.size());
        return new LoopCut(
                code, cut.reads(), cut.tables(), cut.mended(), cut.writes(), cut.arguments(), passed, cut.flags());
    }
}
