package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.BucketsWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.CountsWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.SurvivorsWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.TerminalWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.ValuesWriter;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.List;

/** The loops of a plan's code. It refers to no data. */
final class CompiledPlan {
    /**
     * One body.
     *
     * @param loop makes arrays, or before a histogram the codes and values
     * @param counting counts into a histogram; for any other body it is never asked for
     * @param identity whether the body gives its input back, so that it need not run
     */
    record Part(Lazy<Loop> loop, Lazy<Loop> counting, Element output, boolean identity) {}

    private final List<Part> parts = new ArrayList<>();

    /** Generates nothing yet. */
    CompiledPlan(Plan.Code code) {
        List<Element> inputs = code.inputs();
        for (Body body : code.bodies()) {
            Part part = part(inputs, body);
            parts.add(part);
            inputs = List.of(part.output);
        }
    }

    private static Part part(List<Element> inputs, Body body) {
        Terminal first = body.terminals().get(0);
        List<Terminal.Histogram> histograms = body.terminals().stream()
                .filter(Terminal.Histogram.class::isInstance)
                .map(Terminal.Histogram.class::cast)
                .toList();
        Element output = Element.DOUBLE;
        TerminalWriter.Factory terminal = (code, pass) -> new BucketsWriter(code, histograms, pass);
        boolean identity = false;
        if (first instanceof Terminal.Values values) {
            output = body.element(values.value());
            terminal = (code, pass) -> new ValuesWriter(code, values.value(), body.element(values.value()));
            identity = body.failed() == Node.NONE
                    && inputs.get(0) == output
                    && body.nodes().get(values.value()).equals(new Node.Input(output.type(), 0));
        } else if (first instanceof Terminal.Survivors survivors) {
            output = body.element(survivors.value());
            terminal = (code, pass) -> new SurvivorsWriter(code, survivors, body.element(survivors.value()), pass);
        }
        TerminalWriter.Factory chosen = terminal;
        return new Part(
                new Lazy<>(() -> LoopWriter.write(inputs, body, chosen)),
                new Lazy<>(
                        () -> LoopWriter.write(inputs, body, (code, pass) -> new CountsWriter(code, histograms, pass))),
                output,
                identity);
    }

    Part part(int body) {
        return parts.get(body);
    }

    Part last() {
        return parts.get(parts.size() - 1);
    }
}
