package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.jvm.codegen.CodeRange;
import io.gpuflux.scheduler.internal.jvm.codegen.Pass;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Runs batches on the calling thread, with no native code. It serves one thread, and keeps no plan or batch alive. */
public final class JvmRunner implements FallbackDevice.DirectRunner {
    private record Known(CompiledPlan program, Binner binner) {}

    private final JvmCompiler compiler;
    private final Scratch scratch = new Scratch();
    private final Map<Plan, Known> plans = new WeakHashMap<>();
    private final Map<Binning, CodeRange> lastRanges = new WeakHashMap<>();

    public JvmRunner(JvmCompiler compiler) {
        this.compiler = compiler;
    }

    @Override
    public Result run(Plan plan, Batch batch) {
        Pass pass = new Pass(batch.captures());
        Result result = run(plan, batch, pass);
        return pass.flagged() ? new Result.Flagged() : result;
    }

    @Override
    public Result runUnchecked(Plan plan, Batch batch) {
        return run(plan, batch, new Pass(batch.captures()));
    }

    private Result run(Plan plan, Batch batch, Pass pass) {
        Known known = plans.computeIfAbsent(
                plan, key -> new Known(compiler.program(key), new Binner(key.binnings(), lastRanges)));
        Execution execution = new Execution(plan, batch, known.program, compiler, scratch);
        try {
            if (!plan.binnings().isEmpty()) {
                return known.binner.run(execution, pass);
            }
            if (plan.terminals().get(0) instanceof Terminal.Survivors) {
                int longest = plan.outputLength(longestPiece(batch));
                pass.survivors = scratch.array(
                        Scratch.Use.SURVIVORS, known.program.last().output(), longest);
            }
            return new Result.Outputs(List.of(new Output.Arrays(Arrays.asList(
                    execution.run(pass, known.program.last().loop().get())))));
        } finally {
            scratch.trim();
        }
    }

    private static int longestPiece(Batch batch) {
        int longest = 0;
        for (int piece = 0; piece < batch.pieces(); piece++) {
            longest = Math.max(longest, batch.length(piece));
        }
        return longest;
    }
}
