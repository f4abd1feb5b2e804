package io.gpuflux.internal.lambda;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Decides whether to unroll a loop once more. It does if a condition in the last iteration was constant, as the test of
 * a counter is. If all depend on the stream's values, unrolling would never end.
 */
final class LoopUnroller {
    private final Translation translation;
    private final MethodCode code;
    private final Map<Integer, Iteration> iterations = new HashMap<>();

    /** The highest constant index that each instruction has read. */
    private final Map<Integer, Long> highestIndexes = new HashMap<>();

    /** The conditions of one iteration: those that can leave the loop, and the rest. */
    private record Iteration(List<Integer> exits, List<Integer> others) {
        Iteration() {
            this(new ArrayList<>(), new ArrayList<>());
        }
    }

    LoopUnroller(Translation translation, MethodCode code) {
        this.translation = translation;
        this.code = code;
    }

    /** Notes the condition of a fork. */
    void observe(int pc, int condition) {
        boolean innermost = true;
        for (NaturalLoop loop : code.loops()) {
            if (loop.body().get(pc)) {
                Iteration iteration = iterations.computeIfAbsent(loop.start(), start -> new Iteration());
                if (!code.successors(pc).stream().allMatch(loop.body()::get)) {
                    iteration.exits().add(condition);
                } else if (innermost) {
                    iteration.others().add(condition);
                }
                innermost = false;
                translation.loopConditions.add(condition);
            }
        }
    }

    /**
     * Notes a bounds check. A loop to the length of an item's array has no known end, but if it walks up a captured array
     * too, Java throws at the end of that one.
     */
    void observeIndex(int pc, long index, int outside) {
        if (index > highestIndexes.getOrDefault(pc, -1L)) {
            highestIndexes.put(pc, index);
            observe(pc, outside);
        }
    }

    /** Tells whether to unroll another iteration. If not, the loop has been refused. */
    boolean repeats(NaturalLoop loop) {
        Iteration last = Objects.requireNonNullElseGet(iterations.remove(loop.start()), Iteration::new);
        if (!anyDecided(last.exits())) {
            // Exits are pinned one at a time, so that a later break on a captured flag can stay an argument.
            last.exits().forEach(exit -> translation.specialize(List.of(exit)));
            if (!anyDecided(last.others())) {
                translation.specialize(last.others());
                translation.report(
                        new Refusal(
                                "has a loop whose trip count is not known when the operator is made",
                                "Count from and to constants or captured values, and leave early with break or a second condition."));
                return false;
            }
        }
        translation.budget.spendIteration();
        return true;
    }

    private boolean anyDecided(List<Integer> conditions) {
        return conditions.stream().anyMatch(translation.logic::isConstant);
    }
}
