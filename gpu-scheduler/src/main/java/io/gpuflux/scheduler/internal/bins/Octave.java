package io.gpuflux.scheduler.internal.bins;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import java.math.BigInteger;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The boundaries of exponential buckets between 1 and 2. Every other octave has the same ones, times a power of 2. */
final class Octave {
    static final int FINEST_SCALE = 10;

    /** Enough fraction bits for the magnitude of any long. */
    static final int LONG_FRACTION = 62;

    static final int DOUBLE_FRACTION = 52;

    private static final int WORKING_BITS = 160;
    private static final long[] BOUNDARIES = boundaries();
    private static final Map<Shape, Table> TABLES = new ConcurrentHashMap<>();

    /** The parameters of a table. Its entries add {@code bias} to the octave, which lies above the fraction bits. */
    record Shape(int scale, int fractionBits, int bias) {
        /** Returns how many bits of a fraction lie below those that pick its cell. */
        int cellBits() {
            return fractionBits - scale - 1;
        }
    }

    private Octave() {}

    /** Returns 2^(j / 2^scale) with some fraction bits, rounded down. The scale is not negative. */
    static long boundary(int j, int scale, int fractionBits) {
        return BOUNDARIES[j << (FINEST_SCALE - scale)] >>> (LONG_FRACTION - fractionBits);
    }

    /**
     * Returns a table with an entry for each of 2^(scale + 1) equal cells of the octave. A cell is narrower than any
     * bucket, so it holds at most one boundary. Its entry is chosen so that adding a fraction f carries out of the
     * cell's bits exactly when f reaches that boundary, rounded down.
     *
     * <p>So {@code (f + entry) >>> cellBits} counts <em>half buckets</em>: ignoring its last bit, it is twice the
     * number of boundaries within the octave that f has reached. At scales of 0 and below there are none, and the shift
     * alone gives the bucket.
     */
    static Table table(Shape shape) {
        return TABLES.computeIfAbsent(shape, Octave::newTable);
    }

    private static Table newTable(Shape shape) {
        long bias = (long) shape.bias << shape.fractionBits;
        if (shape.scale <= 0) {
            return new Table(Element.LONG, new long[] {bias});
        }
        int cellBits = shape.cellBits();
        long one = 1L << shape.fractionBits;
        long[] entries = new long[2 << shape.scale];
        int next = 1;
        for (int cell = 0; cell < entries.length; cell++) {
            long cellEnd = (cell + 1L) << cellBits;
            long boundary = next < 1 << shape.scale ? boundary(next, shape.scale, shape.fractionBits) - one : one;
            entries[cell] = bias + ((2L * next) << cellBits) - Math.min(boundary, cellEnd);
            if (boundary < cellEnd) {
                next++;
            }
        }
        return new Table(Element.LONG, entries);
    }

    private static long[] boundaries() {
        BigInteger base = BigInteger.TWO.shiftLeft(WORKING_BITS);
        for (int i = 0; i < FINEST_SCALE; i++) {
            base = base.shiftLeft(WORKING_BITS).sqrt();
        }
        long[] boundaries = new long[1 << FINEST_SCALE];
        BigInteger power = BigInteger.ONE.shiftLeft(WORKING_BITS);
        for (int j = 0; j < boundaries.length; j++) {
            boundaries[j] = power.shiftRight(WORKING_BITS - LONG_FRACTION).longValueExact();
            power = power.multiply(base).shiftRight(WORKING_BITS);
        }
        return boundaries;
    }
}
