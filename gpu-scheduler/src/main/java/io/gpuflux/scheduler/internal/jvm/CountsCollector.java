package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Counts a batch's samples. A small layout has a counter for every code. A large one may have millions of codes, so it
 * has counters only around the buckets that the batch has touched, for as long as those are few enough to pay.
 */
final class CountsCollector implements Collector {
    private static final int SMALL_LAYOUT_CODES = 1024;

    private final Terminal.Histogram terminal;
    private final Batch batch;
    private final int rows;
    private final Scratch scratch;
    private final Summary summary;

    /** The counts of the codes below {@link Binning#FIRST_BUCKET}, and then those of some buckets. */
    private int[] counts;

    /** The buckets that lie below the first with a counter. */
    private int skipped;

    private final boolean small;
    private boolean scattered;

    CountsCollector(Terminal.Histogram terminal, Binning binning, Batch batch, int rows, Scratch scratch) {
        this.terminal = terminal;
        this.batch = batch;
        this.rows = rows;
        this.scratch = scratch;
        this.summary = new Summary(rows, scratch);
        this.counts = new int[Binning.FIRST_BUCKET + firstCounters(binning)];
        this.small = firstCounters(binning) > 0;
    }

    /** Returns the counters that a batch starts with. */
    static int firstCounters(Binning binning) {
        return binning.codeLimit() <= SMALL_LAYOUT_CODES ? binning.codeLimit() - Binning.FIRST_BUCKET : 0;
    }

    @Override
    public void add(Block block) {
        if (scattered) {
            return;
        }
        int size = block.rows();
        long[] codes = (long[]) block.values(terminal.bucket());
        double[] samples = (double[]) block.values(terminal.sample());
        if (terminal.mask() != Node.NONE) {
            Compaction compaction = scratch.compaction();
            size = compaction.keep((int[]) block.values(terminal.mask()), 0, size);
            counts[Binning.DROPPED] += block.rows() - size;
            codes = (long[]) compaction.gather(Element.LONG, codes);
            samples = (double[]) compaction.gather(Element.DOUBLE, samples);
        }
        int nonFinite = nonFinite();
        if (small || areWithin(codes, size, Binning.FIRST_BUCKET + skipped, counts.length - 1 + skipped)) {
            countAll(codes, size, skipped, counts);
        } else {
            for (int row = countSome(codes, 0, size); row < size && widen(codes, row, size); ) {
                row = countSome(codes, row, size);
            }
        }
        summary.add(samples, size, nonFinite() == nonFinite);
    }

    @Override
    public @Nullable Output finish() {
        int from = Binning.FIRST_BUCKET;
        int to = counts.length;
        while (from < to && counts[from] == 0) {
            from++;
        }
        while (from < to && counts[to - 1] == 0) {
            to--;
        }
        Tally tally = summary.tally(
                Arrays.copyOf(counts, Binning.FIRST_BUCKET), skipped + from, Arrays.copyOfRange(counts, from, to));
        return scattered ? null : new Output.Counted(tally);
    }

    private static void countAll(long[] codes, int size, int skipped, int[] counts) {
        for (int row = 0; row < size; row++) {
            counts[(int) codes[row] - skipped]++;
        }
    }

    /** C2 vectorises this test, which makes it cheaper than one for each code as it is counted. */
    private static boolean areWithin(long[] codes, int size, long least, long greatest) {
        long outside = 0;
        for (int row = 0; row < size; row++) {
            outside |= (codes[row] - least) | (greatest - codes[row]);
        }
        return outside >= 0;
    }

    /** Counts up to the first bucket that has no counter. It calls nothing, or HotSpot would keep its state on the stack. */
    private int countSome(long[] codes, int from, int to) {
        int[] counters = counts;
        int shift = skipped;
        for (int row = from; row < to; row++) {
            int slot = (int) codes[row] - shift;
            if (slot >= Binning.FIRST_BUCKET && slot < counters.length) {
                counters[slot]++;
            } else if (codes[row] < Binning.FIRST_BUCKET) {
                counters[(int) codes[row]]++;
            } else {
                return row;
            }
        }
        return to;
    }

    /** Makes counters for the buckets of some codes, with a margin for the blocks to come. Returns whether that pays. */
    private boolean widen(long[] codes, int from, int to) {
        int buckets = counts.length - Binning.FIRST_BUCKET;
        int first = Binning.FIRST_BUCKET + skipped;
        int least = buckets == 0 ? Integer.MAX_VALUE : first;
        int end = first + buckets;
        for (int row = from; row < to; row++) {
            if (codes[row] >= Binning.FIRST_BUCKET) {
                least = Math.min(least, (int) codes[row]);
                end = Math.max(end, (int) codes[row] + 1);
            }
        }
        scattered = !Counting.pays(batch, rows, end - least);
        if (!scattered) {
            int margin = (end - least) / 8;
            skipped = Math.max(0, least - margin - Binning.FIRST_BUCKET);
            int[] wider = new int[end + margin - skipped];
            System.arraycopy(counts, 0, wider, 0, Binning.FIRST_BUCKET);
            System.arraycopy(counts, Binning.FIRST_BUCKET, wider, buckets == 0 ? 0 : first - skipped, buckets);
            counts = wider;
        }
        return !scattered;
    }

    private int nonFinite() {
        return counts[Binning.NAN] + counts[Binning.POSITIVE_INFINITY] + counts[Binning.NEGATIVE_INFINITY];
    }
}
