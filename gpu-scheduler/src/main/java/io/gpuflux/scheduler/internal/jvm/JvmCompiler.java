package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopCode;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the generated loops of one scheduler, for all of its threads. Plans with equal code share loops, whatever they
 * capture. A loop that has left the cache is unloaded once the plans that ran it are gone.
 */
public final class JvmCompiler {
    static final int CACHED_PROGRAMS = 256;

    /** Plans that share only a function or a binning share its loops, which the JIT then compiles once. */
    static final int CACHED_LOOPS = 1024;

    private final LoopForm plain;
    private final @Nullable LoopForm vector;
    private final LruCache<Plan.Code, CompiledPlan> programs = new LruCache<>(CACHED_PROGRAMS);
    private final LruCache<LoopCode, Loop> loops = new LruCache<>(CACHED_LOOPS);
    final Products products;

    /** Makes a compiler whose scalar loops race the best form that this JVM has. */
    public JvmCompiler() {
        this(LoopForm.SCALAR, LoopForm.best() == LoopForm.SCALAR ? null : LoopForm.best());
    }

    /** Makes a compiler whose loops all have one form, however fast that is, so that a test knows what it ran. */
    public JvmCompiler(LoopForm form) {
        this(form, null);
    }

    private JvmCompiler(LoopForm plain, @Nullable LoopForm vector) {
        this.plain = plain;
        this.vector = vector;
        this.products = new Products(plain, vector);
    }

    /** Says which form a plan's loops take, and why. */
    String explain(Plan plan) {
        LoopForm best = vector == null ? plain : vector;
        if (best != LoopForm.SCALAR && !plan.code().allBodies().allMatch(CompiledBody::isWorthVectors)) {
            return "scalar loops, since the expression is too large for the JIT to compile as vectors, or has too many lookups";
        }
        return best.explanation();
    }

    /** Builds what a plan's batches will need. */
    public void prepare(Plan plan) {
        CompiledPlan compiled = compile(plan);
        for (CompiledRecurrence recurrence : compiled.recurrences().values()) {
            recurrence.perChannel().plain();
            recurrence.perFrame().plain();
        }
        List<CompiledBody> bodies = compiled.bodies();
        bodies.forEach(CompiledBody::plain);
        if (Transposed.suits(plan)) {
            Transposed.prepare(plan, bodies);
        }
        if (!plan.code().grouped() && plan.terminals().stream().anyMatch(Terminal.Histogram.class::isInstance)) {
            bodies.get(bodies.size() - 1).counting().plain();
        }
        for (int stage = 0; stage < plan.matrices().size(); stage++) {
            Products.prepare(
                    plan.matrices().get(stage), plan.bodies().get(stage).vectorElement());
        }
    }

    /** Takes time in proportion to the code, so a caller should keep the answer. */
    CompiledPlan compile(Plan plan) {
        return programs.get(plan.code(), code -> {
            List<CompiledBody> bodies = new ArrayList<>();
            for (Body body : code.bodies()) {
                bodies.add(compile(body, code.columns(bodies.size())));
            }
            Map<Integer, CompiledRecurrence> recurrences = new HashMap<>();
            code.recurrences()
                    .forEach((body, recurrence) -> recurrences.put(
                            body, CompiledRecurrence.of(recurrence, code.arriving(body), this::compile)));
            return new CompiledPlan(List.copyOf(bodies), Map.copyOf(recurrences));
        });
    }

    private CompiledBody compile(Body body, List<Element> columns) {
        return new CompiledBody(body, columns, plain, vector, loop -> loops.get(loop, LoopCode::generate));
    }
}
