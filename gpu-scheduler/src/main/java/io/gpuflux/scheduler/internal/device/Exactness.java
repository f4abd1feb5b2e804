package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.internal.device.runtime.Feature;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Decides whether a device that lacks some of Java's arithmetic can run a plan. */
final class Exactness {
    private Exactness() {}

    /** Returns the reason why it cannot, if there is one. */
    static Optional<String> whyNot(Plan plan, Set<Feature> lacks) {
        return lacks.isEmpty()
                ? Optional.empty()
                : needs(plan).stream().filter(lacks::contains).findFirst().map(Exactness::reason);
    }

    static Set<Feature> needs(Plan plan) {
        Set<Feature> needs = EnumSet.noneOf(Feature.class);
        plan.code().allBodies().forEach(body -> body.nodes().forEach(node -> add(node, body, needs)));
        if (plan.inputs().stream().anyMatch(input -> input.type() == Type.DOUBLE)) {
            needs.add(Feature.DOUBLES);
        }
        for (int matrix = 0; matrix < plan.matrices().size(); matrix++) {
            // Rows are summed in doubles, whatever the vectors hold.
            needs.add(Feature.DOUBLES);
            if (plan.bodies().get(matrix).vectorElement().type() == Type.FLOAT) {
                needs.add(Feature.IEEE_FLOATS);
            }
        }
        return needs;
    }

    private static void add(Node node, Body body, Set<Feature> needs) {
        if (node.type() == Type.DOUBLE) {
            needs.add(Feature.DOUBLES);
        }
        // Choosing a float, or taking its bits, is no arithmetic.
        if (node instanceof Node.Apply apply && !apply.op().selects() && apply.op() != Op.REINTERPRET) {
            boolean ofFloats = body.nodes().get(apply.operands().get(0)).type() == Type.FLOAT;
            if (ofFloats || apply.type() == Type.FLOAT) {
                needs.add(Feature.IEEE_FLOATS);
            }
            if (ofFloats && (apply.op() == Op.DIVIDE || apply.op() == Op.SQRT)) {
                needs.add(Feature.EXACT_FLOAT_DIVISION);
            }
        }
    }

    private static String reason(Feature lacking) {
        return switch (lacking) {
            case DOUBLES -> "it has no double precision, which doubles, histograms, stats and spmv need";
            case IEEE_FLOATS -> "it flushes float denormals to zero, or departs from IEEE 754 floats otherwise";
            case EXACT_FLOAT_DIVISION -> "it cannot round float division and square roots correctly";
        };
    }
}
