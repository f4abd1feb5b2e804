package io.gpuflux.internal.lambda;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.TreeMap;

/**
 * A loop in a method's code.
 *
 * @param start where its backward jumps go
 * @param end the last backward jump, of this loop or of one inside it
 * @param body the instructions from which another iteration can be reached
 */
record NaturalLoop(int start, int end, BitSet body) {
    /** Returns the loops, inner ones first, given where control can go from each instruction. */
    static List<NaturalLoop> find(List<List<Integer>> successors) {
        TreeMap<Integer, Integer> ends = new TreeMap<>();
        for (int pc = 0; pc < successors.size(); pc++) {
            for (int next : successors.get(pc)) {
                if (next <= pc) {
                    ends.put(next, pc);
                }
            }
        }
        List<NaturalLoop> loops = new ArrayList<>();
        ends.descendingMap().forEach((start, lastJump) -> {
            // If an inner loop is the last statement of this one, its exit is this loop's backward jump, and its body
            // lies after that jump.
            int end = loops.stream()
                    .filter(inner -> inner.start <= lastJump)
                    .mapToInt(NaturalLoop::end)
                    .reduce(lastJump, Math::max);
            loops.add(new NaturalLoop(start, end, body(successors, start, end)));
        });
        return List.copyOf(loops);
    }

    private static BitSet body(List<List<Integer>> successors, int start, int end) {
        BitSet body = new BitSet();
        body.set(start);
        for (int size = 0; size != body.cardinality(); ) {
            size = body.cardinality();
            for (int pc = end; pc > start; pc--) {
                if (successors.get(pc).stream().anyMatch(body::get)) {
                    body.set(pc);
                }
            }
        }
        return body;
    }
}
