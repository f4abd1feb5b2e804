package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Runs batches on the calling thread, with no native code. It serves one thread, and keeps no plan or batch alive. */
public final class JvmRunner implements FallbackDevice.DirectRunner {
    private final JvmCompiler compiler;
    private final Scratch scratch = new Scratch();
    private final Map<Plan, CompiledPlan> plans = new WeakHashMap<>();

    public JvmRunner(JvmCompiler compiler) {
        this.compiler = compiler;
    }

    @Override
    public Result run(Plan plan, Batch batch) {
        return run(plan, batch, true);
    }

    @Override
    public Result runUnchecked(Plan plan, Batch batch) {
        return run(plan, batch, false);
    }

    @Override
    public @Nullable Result runUnread(Plan plan, Batch batch) {
        Loader loader = batch.loader();
        if (loader == null || loader.items() == null || !compiled(plan).readsItems()) {
            return null;
        }
        try {
            Result result = run(plan, batch);
            return result instanceof Result.Flagged ? null : result;
        } catch (ClassCastException itemOfAnotherClass) {
            return null;
        }
    }

    private CompiledPlan compiled(Plan plan) {
        return plans.computeIfAbsent(plan, compiler::compile);
    }

    private Result run(Plan plan, Batch batch, boolean checked) {
        Execution execution = new Execution(plan, batch, compiled(plan), compiler, scratch);
        try {
            List<Output> outputs = execution.run();
            return checked && execution.failed() ? new Result.Flagged() : new Result.Outputs(outputs);
        } finally {
            scratch.trim();
        }
    }
}
