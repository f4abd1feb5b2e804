package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.CodeRange;
import io.gpuflux.scheduler.internal.jvm.codegen.Counter;
import io.gpuflux.scheduler.internal.jvm.codegen.Pass;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one plan's batches into its histograms, on one thread. It counts where that
 * pays, and otherwise gives each row's bucket. A small layout has a counter for every code. A large one has them
 * around the buckets that the last batch touched, so its first batch is bucketed, to find those, unless another
 * plan has used the layout: in a server, each request may have a plan of its own.
 */
final class Binner {
    private static final int SMALL_LAYOUT_CODES = 4096;
    private static final int[] NO_STRAYS = {};
    private static final CodeRange UNKNOWN = new CodeRange(0, Integer.MAX_VALUE);

    private final boolean[] learns;
    private final CodeRange[] ranges;
    private final Map<Binning, CodeRange> lastRanges;

    Binner(List<Binning> binnings, Map<Binning, CodeRange> lastRanges) {
        this.lastRanges = lastRanges;
        learns = new boolean[binnings.size()];
        ranges = new CodeRange[binnings.size()];
        for (int column = 0; column < ranges.length; column++) {
            int codes = binnings.get(column).codeLimit();
            learns[column] = codes > SMALL_LAYOUT_CODES;
            ranges[column] =
                    learns[column] ? lastRanges.getOrDefault(binnings.get(column), UNKNOWN) : new CodeRange(0, codes);
        }
    }

    Result run(Execution execution, Pass pass) {
        int rows = execution.plan().outputSize(execution.batch());
        Result counted = count(execution, pass, rows);
        return counted != null ? counted : bucket(execution, pass, rows);
    }

    private @Nullable Result count(Execution execution, Pass pass, int rows) {
        for (CodeRange range : ranges) {
            if (!Counting.pays(execution.batch(), rows, range.size())) {
                return null;
            }
        }
        pass.counters = new Counter[ranges.length];
        int learners = 0;
        for (boolean large : learns) {
            learners += large ? 1 : 0;
        }
        Object[] strays =
                execution.scratch().arrays(Scratch.Use.STRAYS, Element.INT, learners, learners == 0 ? 0 : rows);
        for (int column = 0; column < ranges.length; column++) {
            pass.counters[column] =
                    new Counter(ranges[column], learns[column] ? (int[]) strays[--learners] : NO_STRAYS);
        }
        execution.run(pass, execution.program().last().counting().get());
        List<Output> tallies = new ArrayList<>();
        for (int column = 0; column < ranges.length; column++) {
            CodeRange touched = pass.counters[column].touched();
            if (!Counting.pays(execution.batch(), rows, touched.size())) {
                return null;
            }
            tallies.add(new Output.Counted(pass.counters[column].tally(touched, rows)));
            if (learns[column]) {
                learn(execution, column, touched);
            }
        }
        return new Result.Outputs(tallies);
    }

    private Result bucket(Execution execution, Pass pass, int rows) {
        pass.codes = new int[ranges.length][rows];
        pass.values = new double[ranges.length][rows];
        execution.run(pass, execution.program().last().loop().get());
        for (int column = 0; column < ranges.length; column++) {
            if (learns[column] && execution.batch().aggregable()) {
                learn(execution, column, CodeRange.ofBuckets(pass.codes[column], rows));
            }
        }
        return new Result.Outputs(IntStream.range(0, ranges.length)
                .<Output>mapToObj(column -> new Output.Bucketed(pass.codes[column], pass.values[column]))
                .toList());
    }

    private void learn(Execution execution, int column, CodeRange touched) {
        ranges[column] = touched.widened();
        lastRanges.put(execution.plan().binnings().get(column), ranges[column]);
    }
}
