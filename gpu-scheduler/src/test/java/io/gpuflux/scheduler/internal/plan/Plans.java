package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Makes plans with terminals that no stages would give. */
public final class Plans {
    private Plans() {}

    /** Returns a plan that multiplies a column of doubles by some matrices, and then ends in the terminals. */
    public static Plan ofDoubles(
            List<Csr> matrices, Nodes nodes, List<Terminal> terminals, int failed, List<Binning> binnings) {
        List<Element> inputs = List.of(Element.DOUBLE);
        Nodes.Live live = nodes.live(new Body(List.of(), terminals, failed).roots());
        List<Body> bodies = new ArrayList<>(Collections.nCopies(
                matrices.size(), Fusion.fuse(inputs, List.of()).last()));
        bodies.add(new Body(
                live.nodes(),
                terminals.stream()
                        .map(terminal -> terminal.renumbered(live::position))
                        .toList(),
                live.position(failed)));
        return new Plan(
                List.of(),
                new Plan.Code(inputs, bodies, Map.of(), false),
                matrices,
                binnings,
                nodes.captures(),
                new CaptureLayout());
    }
}
