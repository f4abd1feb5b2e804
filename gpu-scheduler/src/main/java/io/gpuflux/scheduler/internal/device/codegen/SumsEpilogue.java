package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;
import java.util.Map;

/**
 * Leaves a matrix's products on the device for a recurrence, one frame after another. A product's lanes are different
 * frames, which a scan cannot take at once.
 */
record SumsEpilogue(Element element, int pass) implements Epilogue {
    static final String BUFFER = "frameSums";

    /** Returns the body that it ends, which passes each row's sum on as it is. */
    Body body() {
        return new Body(List.of(new Node.Input(element.type(), 0)), List.of(new Terminal.Values(0)), Node.NONE);
    }

    @Override
    public String kind() {
        return "sums";
    }

    @Override
    public String row(BodyWriter kernel) {
        kernel.addParameter("global uchar *restrict " + BUFFER);
        return kernel.scatter(element, BUFFER, kernel.value(0));
    }

    @Override
    public Map<String, Long> scratch(BatchLayout batch) {
        return Map.of(BUFFER, batch.paddedRows(pass) * element.bytes());
    }
}
