package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.internal.dispatch.Jvm;
import io.gpuflux.scheduler.internal.jvm.JvmCompiler;
import io.gpuflux.scheduler.internal.jvm.JvmRunner;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;

/** Joins the JVM back end to dispatch. */
public final class JvmBackend implements Jvm {
    private final JvmCompiler compiler = new JvmCompiler();

    @Override
    public void prepare(Plan plan) {
        compiler.prepare(plan);
    }

    @Override
    public Runner newRunner() {
        JvmRunner runner = new JvmRunner(compiler);
        return new Runner() {
            @Override
            public Result run(Plan plan, Batch batch) {
                return runner.run(plan, batch);
            }

            @Override
            public Result runUnchecked(Plan plan, Batch batch) {
                return runner.runUnchecked(plan, batch);
            }
        };
    }
}
