package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.jvm.codegen.Counters;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the counters that the loops count a histogram into. A small layout has one for every code. A large one may have
 * millions of codes, so it has counters only around the buckets that the batch has touched, for as long as that pays.
 */
final class CountsCollector implements Collector {
    private static final int SMALL_LAYOUT_CODES = 1024;

    final Counters counters;

    private final Batch batch;
    private final int rows;

    /** The counts of the strays below {@link Binning#FIRST_BUCKET}. */
    private final int[] special = new int[Binning.FIRST_BUCKET];

    private boolean scattered;

    CountsCollector(Binning binning, Batch batch, int rows) {
        this.batch = batch;
        this.rows = rows;
        int size = firstCounters(binning);
        counters = new Counters(size, size > 0 ? 0 : Math.min(rows, Block.MOST_ROWS));
    }

    /** Returns the counters that a batch starts with. */
    static int firstCounters(Binning binning) {
        return binning.codeLimit() <= SMALL_LAYOUT_CODES ? binning.codeLimit() : 0;
    }

    /** Counts the block's strays. */
    @Override
    public void add(Block block) {
        int least = Integer.MAX_VALUE;
        int end = 0;
        for (int stray = 0; stray < counters.strayCount; stray++) {
            int code = counters.strays[stray];
            if (code < Binning.FIRST_BUCKET) {
                special[code]++;
            } else {
                least = Math.min(least, code);
                end = Math.max(end, code + 1);
            }
        }
        if (end > 0 && widen(least, end)) {
            for (int stray = 0; stray < counters.strayCount; stray++) {
                if (counters.strays[stray] >= Binning.FIRST_BUCKET) {
                    counters.counts[counters.strays[stray] - counters.first]++;
                }
            }
        }
        counters.strayCount = 0;
    }

    @Override
    public @Nullable Output finish() {
        if (scattered) {
            return null;
        }
        int[] counts = counters.counts;
        int from = 0;
        int to = counts.length;
        for (; from < to && counters.first + from < Binning.FIRST_BUCKET; from++) {
            special[counters.first + from] += counts[from];
        }
        while (from < to && counts[from] == 0) {
            from++;
        }
        while (from < to && counts[to - 1] == 0) {
            to--;
        }
        // The loops pass over the rows that a filter drops.
        special[Binning.DROPPED] += rows - total(special, 0, special.length) - total(counts, from, to);
        int first = Math.max(Binning.FIRST_BUCKET, counters.first + from);
        return new Output.Counted(new Tally(
                special, first, Arrays.copyOfRange(counts, from, to), counters.sum, counters.min, counters.max));
    }

    /** Makes counters for a range of buckets too, with a margin for the blocks to come. Returns whether that pays. */
    private boolean widen(int from, int to) {
        int[] known = counters.counts;
        int least = known.length == 0 ? from : Math.min(from, counters.first);
        int end = Math.max(to, counters.first + known.length);
        scattered |= !Counting.pays(batch, rows, end - least);
        if (!scattered) {
            int margin = (end - least) / 8;
            int first = Math.max(Binning.FIRST_BUCKET, least - margin);
            counters.counts = new int[end + margin - first];
            System.arraycopy(known, 0, counters.counts, known.length == 0 ? 0 : counters.first - first, known.length);
            counters.first = first;
        }
        return !scattered;
    }

    private static int total(int[] counts, int from, int to) {
        int total = 0;
        for (int i = from; i < to; i++) {
            total += counts[i];
        }
        return total;
    }
}
