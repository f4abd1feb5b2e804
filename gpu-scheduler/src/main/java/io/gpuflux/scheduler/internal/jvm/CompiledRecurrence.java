package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Recurrence;
import io.gpuflux.scheduler.internal.plan.Remainder;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A recurrence's loops. Whatever depends on the channel alone, such as {@code gain[i]} and its bounds check, is the
 * same in every frame. So it is hoisted: computed once for a batch, and then read as columns, which vectors can load.
 *
 * @param perChannel makes those columns, and reads none
 * @param perFrame reads the frame's columns, the state's fields and then those, and has the recurrence's terminals
 */
record CompiledRecurrence(Recurrence recurrence, CompiledBody perChannel, CompiledBody perFrame) {
    static CompiledRecurrence of(
            Recurrence recurrence, List<Element> frame, BiFunction<Body, List<Element>, CompiledBody> compiler) {
        Body step = recurrence.step();
        BitSet invariant = invariant(step.nodes());
        boolean failsByChannel = step.failed() != Node.NONE && invariant.get(step.failed());
        List<Element> columns = new ArrayList<>(frame);
        columns.addAll(recurrence.fieldElements());
        Remainder perFrame = Remainder.of(
                new Body(step.nodes(), step.terminals(), failsByChannel ? Node.NONE : step.failed()),
                invariant::get,
                columns.size());

        Nodes nodes = new Nodes();
        int[] moved = new int[step.nodes().size()];
        for (int id = 0; id < moved.length; id++) {
            moved[id] = nodes.copy(step.nodes().get(id), moved);
        }
        List<Terminal> hoisted = new ArrayList<>();
        for (int given : perFrame.given()) {
            int value = nodes.type(moved[given]) == Type.BOOLEAN
                    ? nodes.select(moved[given], nodes.constant(1), nodes.constant(0))
                    : moved[given];
            hoisted.add(new Terminal.Values(value));
            columns.add(Element.of(nodes.type(value)));
        }
        Body perChannel = Body.of(nodes, List.copyOf(hoisted), failsByChannel ? moved[step.failed()] : Node.NONE);
        return new CompiledRecurrence(
                recurrence,
                compiler.apply(perChannel, List.of()),
                compiler.apply(perFrame.body(), List.copyOf(columns)));
    }

    /** Marks the nodes that depend on the position, and on no column. */
    private static BitSet invariant(List<Node> nodes) {
        BitSet positional = new BitSet();
        BitSet streamed = new BitSet();
        for (int id = 0; id < nodes.size(); id++) {
            Node node = nodes.get(id);
            positional.set(
                    id,
                    node instanceof Node.Position || node.operands().stream().anyMatch(positional::get));
            streamed.set(
                    id, node instanceof Node.Input || node.operands().stream().anyMatch(streamed::get));
        }
        positional.andNot(streamed);
        return positional;
    }
}
