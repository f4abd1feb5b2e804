package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one terminal's output from the blocks of one batch. */
sealed interface Collector
        permits ValuesCollector,
                SurvivorsCollector,
                CountsCollector,
                BucketsCollector,
                RowsCollector,
                StatsCollector,
                SamplesCollector {
    /** Returns the nodes whose registers a terminal's collector reads. Some may be {@link Node#NONE}. */
    static List<Integer> reads(Terminal terminal) {
        // The collector makes the code and the summand itself, which is quicker than selecting them in the loops.
        if (terminal instanceof Terminal.Stats stats) {
            return List.of(stats.mask(), stats.sample());
        }
        return terminal instanceof Terminal.Histogram histogram
                ? List.of(histogram.mask(), histogram.bucket(), histogram.sample())
                : terminal.roots();
    }

    /** Whether a plan has histograms, and counting pays for all of them in a batch. */
    static boolean countingPays(Plan plan, Batch batch) {
        boolean pays = false;
        for (Binning binning : plan.binnings()) {
            pays = Counting.pays(batch, plan.outputSize(batch), CountsCollector.firstCounters(binning));
            if (!pays) {
                break;
            }
        }
        return pays;
    }

    static Collector of(Terminal terminal, Plan plan, Batch batch, boolean counts, Scratch scratch) {
        if (terminal instanceof Terminal.Values values) {
            Element element = plan.last().element(values.value());
            return new ValuesCollector(
                    values.value(), element, new Object[batch.pieces()], piece -> batch.newOutput(plan, values, piece));
        } else if (terminal instanceof Terminal.Survivors survivors) {
            return new SurvivorsCollector(survivors, plan.last().element(survivors.value()), batch.pieces(), scratch);
        }
        int rows = plan.outputSize(batch);
        if (terminal instanceof Terminal.Count count) {
            return new RowsCollector(count, batch.aggregable(), rows);
        } else if (terminal instanceof Terminal.Stats stats) {
            return stats.ofEach() || batch.aggregable()
                    ? new StatsCollector(stats, batch.pieces(), scratch)
                    : new SamplesCollector(stats, rows);
        }
        Terminal.Histogram histogram = (Terminal.Histogram) terminal;
        return counts
                ? new CountsCollector(plan.binnings().get(histogram.slot()), batch, rows)
                : new BucketsCollector(histogram, rows);
    }

    void add(Block block);

    /** Returns null if the buckets lay too far apart for counts, so that the batch must run again without them. */
    @Nullable
    Output finish();
}
