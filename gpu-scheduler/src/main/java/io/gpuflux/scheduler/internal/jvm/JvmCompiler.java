package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Keeps the generated loops of one scheduler, for all of its threads. Plans with equal code share loops, whatever they
 * capture. A loop that has left the cache is unloaded once the plans that ran it are gone.
 */
public final class JvmCompiler {
    static final int CACHED_PROGRAMS = 256;

    private final LruCache<Plan.Code, CompiledPlan> programs = new LruCache<>(CACHED_PROGRAMS);
    private final Map<Csr, Lazy<float[]>> floatEntries = Collections.synchronizedMap(new WeakHashMap<>());

    public JvmCompiler() {}

    /** Builds what a plan's batches will need. */
    public void prepare(Plan plan) {
        CompiledPlan program = program(plan);
        for (int body = 0; body < plan.matrices().size(); body++) {
            CompiledPlan.Part part = program.part(body);
            if (!part.identity()) {
                part.loop().get();
            }
            Products.of(part.output());
            entries(plan.matrices().get(body), part.output());
        }
        program.last().loop().get();
        if (!plan.binnings().isEmpty()) {
            program.last().counting().get();
        }
    }

    /** Takes time in proportion to the code, so a caller should keep the answer. */
    CompiledPlan program(Plan plan) {
        return programs.get(plan.code(), CompiledPlan::new);
    }

    /** Returns a matrix's entries as an array of doubles or floats. */
    Object entries(Csr matrix, Element element) {
        double[] values = matrix.values();
        return element == Element.DOUBLE
                ? values
                : floatEntries
                        .computeIfAbsent(matrix, key -> new Lazy<>(() -> rounded(values)))
                        .get();
    }

    private static float[] rounded(double[] values) {
        float[] rounded = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            rounded[i] = (float) values[i];
        }
        return rounded;
    }
}
