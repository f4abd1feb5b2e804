package io.gpuflux.scheduler.internal.kernels;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;

/** A body's terminals, in the flat form that the kernels take. */
record Ends(Body body) {
    List<Integer> values() {
        return body.terminals().stream()
                .map(terminal -> terminal.roots().get(terminal.roots().size() - 1))
                .toList();
    }

    List<Integer> codes() {
        return body.terminals().stream()
                .filter(Terminal.Histogram.class::isInstance)
                .map(terminal -> ((Terminal.Histogram) terminal).code())
                .toList();
    }

    int kept() {
        return body.terminals().get(0).mask();
    }

    boolean filters() {
        return body.terminals().get(0) instanceof Terminal.Survivors;
    }

    Element output() {
        return body.element(values().get(0));
    }
}
