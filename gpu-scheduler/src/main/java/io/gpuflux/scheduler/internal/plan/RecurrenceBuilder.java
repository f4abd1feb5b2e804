package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows the scans of one body while it is fused, and then parts it into a {@link Recurrence} and the rest. */
final class RecurrenceBuilder {
    record Parts(Recurrence recurrence, Body rest) {}

    private final Nodes nodes;
    private final int columns;
    private final int firstField;
    private final List<Integer> next = new ArrayList<>();
    private final BitSet stageValues = new BitSet();

    /** The nodes that the scans need. */
    private final BitSet serial = new BitSet();

    private int lastOutput = Node.NONE;
    private int fields;
    private int failed;

    /** Starts on a body that reads so many columns, after the fields of the bodies before it. */
    RecurrenceBuilder(Nodes nodes, int columns, int firstField) {
        this.nodes = nodes;
        this.columns = columns;
        this.firstField = firstField;
        this.failed = nodes.constant(false);
    }

    /** Returns the node that reads one more field of the state. */
    int newField(Type type) {
        return nodes.input(type, columns + fields++);
    }

    /** Notes a value that one stage passes to the next. Only such values are handed over, which keeps the columns few. */
    void passes(int value) {
        stageValues.set(value);
    }

    /** Adds a scan. The checks up to it come along, since they may read its state. */
    void add(List<Integer> nextState, int output, int failedSoFar) {
        next.addAll(nextState);
        nextState.forEach(serial::set);
        serial.set(output);
        passes(output);
        lastOutput = output;
        failed = nodes.apply(Op.OR, failed, failedSoFar);
    }

    boolean isEmpty() {
        return lastOutput == Node.NONE;
    }

    /** Returns the fields of this body and those before it. */
    int fieldsSoFar() {
        return firstField + next.size();
    }

    Parts split(List<Terminal> terminals, int failedAfter) {
        for (int id = serial.length() - 1; id >= 0; id = serial.previousSetBit(id - 1)) {
            nodes.get(id).operands().forEach(serial::set);
        }
        List<Node> all = IntStream.range(0, nodes.size()).mapToObj(nodes::get).toList();
        Remainder rest = Remainder.of(new Body(all, terminals, failedAfter), this::isHandedOver, 0);
        List<Integer> results = rest.given().isEmpty() ? List.of(lastOutput) : rest.given();
        List<Terminal> values = Stream.concat(results.stream(), next.stream())
                .<Terminal>map(Terminal.Values::new)
                .toList();
        Body step = Body.of(nodes, values, failed == nodes.constant(false) ? Node.NONE : failed);
        return new Parts(new Recurrence(step, firstField, next.size()), rest.body());
    }

    private boolean isHandedOver(int id) {
        Node node = nodes.get(id);
        return node instanceof Node.Input
                || (stageValues.get(id) && serial.get(id) && !node.operands().isEmpty());
    }
}
