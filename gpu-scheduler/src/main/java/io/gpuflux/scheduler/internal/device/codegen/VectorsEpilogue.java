package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Map;

/** Leaves a body's values on the device for the next matrix, with several vectors interleaved. */
public record VectorsEpilogue(Body body, int pass) implements Epilogue {
    /** Returns the scratch buffer that a pass writes. Each reads only the pass before it, so two take turns. */
    public static String buffer(int pass) {
        return "vectors" + pass % 2;
    }

    @Override
    public String kind() {
        return "vectors";
    }

    @Override
    public String row(BodyWriter kernel) {
        kernel.addParameter("global uchar *restrict nextVectors");
        int value = ((Terminal.Values) body.terminals().get(0)).value();
        return kernel.storeVector(body.vectorElement(), "nextVectors", kernel.value(value));
    }

    @Override
    public Map<String, Long> scratch(BatchLayout batch) {
        long values = batch.vectorBlocks()
                * batch.width
                * batch.plan.matrices.get(pass).columns();
        return Map.of(buffer(pass), values * body.vectorElement().bytes());
    }
}
