package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayList;
import java.util.List;

/** The loops of a plan's code. It refers to no data. */
final class Program {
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
    Program(Plan.Code code) {
        List<Element> inputs = code.inputs();
        for (Body body : code.bodies()) {
            Part part = part(inputs, body);
            parts.add(part);
            inputs = List.of(part.output);
        }
    }

    private static Part part(List<Element> inputs, Body body) {
        Node value = body.nodes().get(body.values().get(0));
        Element output = Element.of(value.type());
        boolean maps = body.codes().isEmpty() && body.kept() == Node.NONE;
        Sink.Factory sink = maps
                ? (code, mapped, pass) -> new MapSink(code, mapped)
                : body.codes().isEmpty() ? FilterSink::new : BucketSink::new;
        return new Part(
                new Lazy<>(() -> LoopWriter.write(inputs, body, sink)),
                new Lazy<>(() -> LoopWriter.write(inputs, body, CountSink::new)),
                output,
                maps
                        && body.failed() == Node.NONE
                        && value.equals(new Node.Input(value.type(), 0))
                        && inputs.get(0) == output);
    }

    Part part(int body) {
        return parts.get(body);
    }

    Part last() {
        return parts.get(parts.size() - 1);
    }
}
