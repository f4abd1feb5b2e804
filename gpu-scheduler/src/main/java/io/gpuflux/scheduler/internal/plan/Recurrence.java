package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;
import java.util.List;

/**
 * The part of a body that must take frames in order: its scans, and what leads to them. It turns each frame into
 * columns, and the rest of the body reads those in place of the frame. That rest has no state, so it is as parallel as
 * any other body, and terminals know nothing of scans.
 *
 * @param step what is done to one channel of one frame. It reads the frame's columns and then the state's fields. Its
 *     terminals are {@link Terminal.Values}: the columns that it makes, and then each field's next value
 * @param firstField where its fields begin among those of a {@link ScanState}
 */
public record Recurrence(Body step, int firstField, int fields) {
    /** Returns the nodes of the columns that it makes. There is at least one. */
    public List<Integer> results() {
        return values().subList(0, step.terminals().size() - fields);
    }

    /** Returns the node of each field's next value. */
    public List<Integer> next() {
        return values().subList(
                        step.terminals().size() - fields, step.terminals().size());
    }

    public List<Element> resultElements() {
        return results().stream().map(step::element).toList();
    }

    public List<Element> fieldElements() {
        return next().stream().map(step::element).toList();
    }

    private List<Integer> values() {
        return step.terminals().stream()
                .map(terminal -> ((Terminal.Values) terminal).value())
                .toList();
    }
}
