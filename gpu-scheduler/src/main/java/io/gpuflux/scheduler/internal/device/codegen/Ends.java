package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;

/** A body's terminals, in the flat form that the kernels take. */
public record Ends(Body body) {
    public List<Integer> values() {
        return body.terminals().stream()
                .map(terminal -> terminal.roots().get(terminal.roots().size() - 1))
                .toList();
    }

    public List<Integer> codes() {
        return body.terminals().stream()
                .filter(Terminal.Histogram.class::isInstance)
                .map(terminal -> ((Terminal.Histogram) terminal).code())
                .toList();
    }

    public int kept() {
        return body.terminals().get(0).mask();
    }

    public boolean filters() {
        return body.terminals().get(0) instanceof Terminal.Survivors;
    }

    public Element output() {
        return body.element(values().get(0));
    }
}
