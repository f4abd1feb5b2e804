package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Cells;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one terminal's output from the blocks of one batch. */
sealed interface Collector
        permits ValuesCollector, SurvivorsCollector, CountsCollector, StatsCollector, CellsCollector, Collector.ByRow {
    /** One that can give an output for each row. */
    sealed interface ByRow extends Collector permits BucketsCollector, RowsCollector, SamplesCollector {
        /** Puts the next block at the start of the output. */
        void rewind();

        @Override
        Output finish();
    }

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
        if (terminal instanceof Terminal.Stats stats && (stats.ofEach() || batch.aggregable())) {
            return new StatsCollector(stats, batch.pieces(), scratch);
        } else if (terminal instanceof Terminal.Histogram histogram && counts) {
            return new CountsCollector(plan.binnings().get(histogram.slot()), batch, rows);
        }
        Cells cells = batch.cells();
        return cells == null
                ? byRow(terminal, batch, rows)
                : new CellsCollector(byRow(terminal, batch, Math.min(rows, Block.MOST_ROWS)), cells);
    }

    private static ByRow byRow(Terminal terminal, Batch batch, int rows) {
        if (terminal instanceof Terminal.Count count) {
            return new RowsCollector(count, batch.aggregable(), rows);
        }
        return terminal instanceof Terminal.Stats stats
                ? new SamplesCollector(stats, rows)
                : new BucketsCollector((Terminal.Histogram) terminal, rows);
    }

    void add(Block block);

    /** Returns null if the buckets lay too far apart for counts, so that the batch must run again without them. */
    @Nullable
    Output finish();
}
