package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A rare arm as a function of its own. A lambda that calls {@code sin} fifty times has fifty equal arms, and a driver
 * builds it far sooner if it compiles only one.
 *
 * @param code the arm, with a column for each argument and its result last
 * @param arguments the nodes of the body that one call passes
 */
record Subroutine(List<Node> code, List<Integer> arguments) {
    /** A shorter arm costs a compiler little more than its call would. */
    private static final int LEAST_NODES = 24;

    /** Returns the arms that are worth calling, by the nodes whose rare arms they are. */
    static Map<Integer, Subroutine> repeatedIn(List<Node> nodes, RareWork rare) {
        Map<Integer, Subroutine> arms = new HashMap<>();
        IntStream.range(0, nodes.size())
                .filter(id -> rare.of(id).size() >= LEAST_NODES)
                .forEach(id -> of(nodes, rare, id).ifPresent(arm -> arms.put(id, arm)));
        Map<List<Node>, Long> calls =
                arms.values().stream().collect(Collectors.groupingBy(Subroutine::code, Collectors.counting()));
        arms.values().removeIf(arm -> calls.getOrDefault(arm.code, 0L) < 2);
        return arms;
    }

    /** A constant that only this arm uses becomes an argument, so that arms which differ in it are still equal. */
    private static Optional<Subroutine> of(List<Node> nodes, RareWork rare, int owner) {
        List<Node> code = new ArrayList<>();
        List<Integer> arguments = new ArrayList<>();
        Map<Integer, Integer> moved = new HashMap<>();
        for (int id : rare.of(owner)) {
            if (nodes.get(id) instanceof Node.Apply apply) {
                for (int operand : apply.operands()) {
                    Node outside = nodes.get(operand);
                    if (moved.putIfAbsent(operand, code.size()) != null) {
                        continue;
                    }
                    if (outside instanceof Node.Constant && !rare.isPutOff(operand)) {
                        code.add(outside);
                    } else if (outside.type() == Type.BOOLEAN) {
                        return Optional.empty();
                    } else {
                        code.add(new Node.Input(outside.type(), arguments.size()));
                        arguments.add(operand);
                    }
                }
                moved.put(id, code.size());
                code.add(new Node.Apply(
                        apply.op(),
                        apply.type(),
                        apply.operands().stream().map(moved::get).toList()));
            } else if (nodes.get(id) instanceof Node.Lookup) {
                return Optional.empty();
            }
        }
        return Optional.of(new Subroutine(code, arguments));
    }
}
