package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import org.jspecify.annotations.Nullable;

/**
 * Counts a batch's samples in a ring of counters, as a device does. The ring of a small layout holds every code. A
 * large layout may have millions, so its ring holds a range around the buckets that the batch has touched, and grows
 * for as long as counting pays.
 */
final class CountsCollector implements Collector {
    private static final int SMALL_LAYOUT_CODES = 1024;

    private final Terminal.Histogram terminal;
    private final Batch batch;
    private final int rows;
    private final Scratch scratch;
    private final Summary summary;
    private final boolean small;

    /** The counts of the codes below {@link Binning#FIRST_BUCKET}. For a small layout this is the ring itself. */
    private final long[] special;

    /** A power of two of counters. Masked indexes into longs measured a third faster than offsets into ints. */
    private long[] ring;

    // The codes that the ring holds.
    private int least;
    private int end;

    private boolean scattered;

    CountsCollector(Terminal.Histogram terminal, Binning binning, Batch batch, int rows, Scratch scratch) {
        this.terminal = terminal;
        this.batch = batch;
        this.rows = rows;
        this.scratch = scratch;
        summary = new Summary(rows, scratch);
        end = firstCounters(binning);
        small = end > 0;
        ring = newRing(end);
        special = small ? ring : new long[Binning.FIRST_BUCKET];
    }

    /** Returns the counters that a batch starts with. */
    static int firstCounters(Binning binning) {
        return binning.codeLimit() <= SMALL_LAYOUT_CODES ? binning.codeLimit() : 0;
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
            special[Binning.DROPPED] += block.rows() - size;
            codes = (long[]) compaction.gather(Element.LONG, codes);
            samples = (double[]) compaction.gather(Element.DOUBLE, samples);
        }
        long nonFinite = nonFinite();
        if (small || areWithin(codes, size, least, end - 1)) {
            countAll(codes, size, ring);
        } else {
            int row = countSome(codes, 0, size);
            while (row < size && widen(codes, row, size)) {
                row = countSome(codes, row, size);
            }
        }
        summary.add(samples, size, nonFinite() == nonFinite);
    }

    @Override
    public @Nullable Output finish() {
        int from = Math.max(least, Binning.FIRST_BUCKET);
        int to = Math.max(from, end);
        while (from < to && ring[from & (ring.length - 1)] == 0) {
            from++;
        }
        while (from < to && ring[(to - 1) & (ring.length - 1)] == 0) {
            to--;
        }
        Output counted = new Output.Counted(summary.tally(counts(special, 0, Binning.FIRST_BUCKET), from, counts(ring, from, to)));
        return scattered ? null : counted;
    }

    private static void countAll(long[] codes, int size, long[] ring) {
        int mask = ring.length - 1;
        // Knowing this, C2 drops the check of each index.
        if (mask >= 0) {
            for (int row = 0; row < size; row++) {
                ring[(int) codes[row] & mask]++;
            }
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

    /** Counts up to the first bucket that the ring does not hold, and returns its row. */
    private int countSome(long[] codes, int from, int to) {
        for (int row = from; row < to; row++) {
            int code = (int) codes[row];
            if (code < Binning.FIRST_BUCKET) {
                special[code]++;
            } else if (code >= least && code < end) {
                ring[code & (ring.length - 1)]++;
            } else {
                return row;
            }
        }
        return to;
    }

    /** Makes the ring hold the buckets of some more codes, if that pays, and returns whether it does. */
    private boolean widen(long[] codes, int from, int to) {
        int lowest = end == 0 ? Integer.MAX_VALUE : least;
        int highest = end - 1;
        for (int row = from; row < to; row++) {
            if (codes[row] >= Binning.FIRST_BUCKET) {
                lowest = Math.min(lowest, (int) codes[row]);
                highest = Math.max(highest, (int) codes[row]);
            }
        }
        scattered = !Counting.pays(batch, rows, highest + 1 - lowest);
        if (scattered) {
            return false;
        }
        if (highest + 1 - lowest > ring.length) {
            long[] wider = newRing(highest + 1 - lowest);
            for (int code = least; code < end; code++) {
                wider[code & (wider.length - 1)] = ring[code & (ring.length - 1)];
            }
            ring = wider;
        }
        least = lowest;
        end = highest + 1;
        return true;
    }

    private long nonFinite() {
        return special[Binning.NAN] + special[Binning.POSITIVE_INFINITY] + special[Binning.NEGATIVE_INFINITY];
    }

    private static long[] newRing(int counters) {
        return new long[Integer.highestOneBit(Math.max(1, 2 * counters - 1))];
    }

    private static int[] counts(long[] ring, int from, int to) {
        int[] counts = new int[to - from];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = (int) ring[(from + i) & (ring.length - 1)];
        }
        return counts;
    }
}
