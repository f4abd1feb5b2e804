package io.gpuflux.scheduler.internal.bins;

import static io.gpuflux.scheduler.internal.bins.Octave.DOUBLE_FRACTION;
import static io.gpuflux.scheduler.internal.bins.Octave.LONG_FRACTION;
import static io.gpuflux.scheduler.internal.expr.Op.ABS;
import static io.gpuflux.scheduler.internal.expr.Op.ADD;
import static io.gpuflux.scheduler.internal.expr.Op.AND;
import static io.gpuflux.scheduler.internal.expr.Op.LEADING_ZEROS;
import static io.gpuflux.scheduler.internal.expr.Op.LESS;
import static io.gpuflux.scheduler.internal.expr.Op.LESS_OR_EQUAL;
import static io.gpuflux.scheduler.internal.expr.Op.NEGATE;
import static io.gpuflux.scheduler.internal.expr.Op.OR;
import static io.gpuflux.scheduler.internal.expr.Op.REINTERPRET;
import static io.gpuflux.scheduler.internal.expr.Op.SHIFT_LEFT;
import static io.gpuflux.scheduler.internal.expr.Op.SHIFT_RIGHT_UNSIGNED;
import static io.gpuflux.scheduler.internal.expr.Op.SUBTRACT;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Type;

/**
 * Buckets (base^i, base^(i+1)] by magnitude, with base = 2^(2^-scale). The exponent gives the octave, and one lookup
 * the bucket within it. A bucket's code is {@code origin + 2 i}, plus 1 for negative samples, so that nearby magnitudes
 * have nearby codes.
 *
 * <p>Both come from the magnitude less one unit in its last place, which puts a power of two at the very top of the
 * octave below, where it belongs.
 */
public final class ExponentialBinning extends CachedBinning {
    public static final int MIN_SCALE = -10;
    public static final int MAX_SCALE = Octave.FINEST_SCALE;

    /** Makes every octave's number positive, and is a whole number of buckets at every scale. */
    private static final int OCTAVE_BIAS = 2048;

    private static final int LIKELY_OCTAVES = 32;

    private final int scale;
    private final double zeroThreshold;

    /** The nodes of a sample taken apart. The octave is biased; the fraction may have other bits above it. */
    private record Parts(int octave, int fraction, int fractionBits, int negative, int isZero) {}

    public ExponentialBinning(int scale, double zeroThreshold) {
        this.scale = scale;
        this.zeroThreshold = zeroThreshold;
    }

    /** Returns the code of the positive bucket with index 0. It is even. */
    public static int origin(int scale) {
        return FIRST_BUCKET + 2 * buckets(OCTAVE_BIAS, scale);
    }

    /** Returns the greatest double that is at most base^index. Doubles compare with it as with the exact power. */
    public static double boundary(int index, int scale) {
        int fine = Math.max(scale, 0);
        long octave = (long) (index >> fine) << (fine - scale);
        if (octave > Double.MAX_EXPONENT) {
            return Double.MAX_VALUE;
        }
        long significand = Octave.boundary(index & ((1 << fine) - 1), fine, DOUBLE_FRACTION);
        long aboveSubnormal = octave - Double.MIN_EXPONENT;
        return Double.longBitsToDouble(
                aboveSubnormal >= 0
                        ? significand + (aboveSubnormal << DOUBLE_FRACTION)
                        : significand >>> Math.min(-aboveSubnormal, Long.SIZE - 1));
    }

    @Override
    public int codeLimit() {
        return origin(scale) + 2 * buckets(Double.MAX_EXPONENT + 1, scale);
    }

    @Override
    public int likelySpan() {
        // However coarse the scale, values around 1 cover two buckets.
        return 2 * Math.max(2, buckets(LIKELY_OCTAVES, scale));
    }

    @Override
    int finiteCode(CodeWriter writer) {
        Parts parts = writer.type == Type.LONG ? ofLong(writer) : ofDouble(writer, writer.type == Type.DOUBLE);
        return writer.nodes.select(parts.isZero, writer.nodes.constant((long) ZERO), bucketCode(writer, parts));
    }

    /** Most samples are finite, normal and outside the zero bucket. */
    @Override
    int withShortcut(CodeWriter writer, int code) {
        Nodes nodes = writer.nodes;
        int magnitude = nodes.apply(ABS, nodes.cast(Type.DOUBLE, writer.sample));
        int unusual = writer.negativeOutside(
                nodes.apply(REINTERPRET, magnitude),
                Arithmetic.bits(Math.max(zeroThreshold, Double.MIN_NORMAL)) + 1,
                Arithmetic.bits(Double.POSITIVE_INFINITY));
        return writer.unlessNegative(unusual, nodes.cast(Type.INT, bucketCode(writer, ofDouble(writer, false))), code);
    }

    private int bucketCode(CodeWriter writer, Parts parts) {
        Nodes nodes = writer.nodes;
        int fine = Math.max(scale, 0);
        int cellBits = writer.argument(Octave.cellBits(fine, parts.fractionBits));
        int fraction = nodes.apply(AND, parts.fraction, nodes.constant((1L << parts.fractionBits) - 1));
        int cell = nodes.cast(Type.INT, nodes.apply(SHIFT_RIGHT_UNSIGNED, fraction, cellBits));
        int entry = nodes.lookup(nodes.table(Octave.table(fine, parts.fractionBits)), cell);
        int withinOctave = nodes.apply(SHIFT_RIGHT_UNSIGNED, nodes.apply(ADD, fraction, entry), cellBits);
        int bucket = nodes.apply(ADD, nodes.apply(SHIFT_LEFT, parts.octave, writer.argument(fine)), withinOctave);
        bucket = nodes.apply(SHIFT_RIGHT_UNSIGNED, bucket, writer.argument(fine - scale));
        int first = nodes.apply(ADD, parts.negative, nodes.constant((long) FIRST_BUCKET));
        return nodes.apply(ADD, nodes.apply(ADD, bucket, bucket), first);
    }

    private Parts ofDouble(CodeWriter writer, boolean mayBeSubnormal) {
        Nodes nodes = writer.nodes;
        int x = nodes.cast(Type.DOUBLE, writer.sample);
        int magnitude = nodes.apply(ABS, x);
        int bits = nodes.apply(REINTERPRET, magnitude);
        if (mayBeSubnormal) {
            // A subnormal's bits are an integer. Made a double, it is normalised, with no slow subnormal arithmetic.
            int rounder = nodes.constant(0x1p52);
            int offset = nodes.apply(REINTERPRET, nodes.apply(OR, bits, nodes.apply(REINTERPRET, rounder)));
            int integer = nodes.apply(REINTERPRET, nodes.apply(SUBTRACT, offset, rounder));
            long leastExponent = Double.MIN_EXPONENT - DOUBLE_FRACTION;
            int normalised = nodes.apply(ADD, integer, nodes.constant(leastExponent << DOUBLE_FRACTION));
            bits = nodes.select(nodes.apply(LESS, magnitude, nodes.constant(Double.MIN_NORMAL)), normalised, bits);
        }
        long rebias = (long) (OCTAVE_BIAS - Double.MAX_EXPONENT) << DOUBLE_FRACTION;
        int below = nodes.apply(ADD, bits, nodes.constant(rebias - 1));
        int octave = nodes.apply(SHIFT_RIGHT_UNSIGNED, below, nodes.constant(DOUBLE_FRACTION));
        int isZero = nodes.apply(LESS_OR_EQUAL, magnitude, writer.argument(zeroThreshold));
        return new Parts(octave, below, DOUBLE_FRACTION, writer.signBit(x), isZero);
    }

    private Parts ofLong(CodeWriter writer) {
        Nodes nodes = writer.nodes;
        // Read as unsigned, this is right for Long.MIN_VALUE too.
        int magnitude = nodes.apply(ABS, writer.sample);
        int zeros = nodes.apply(LEADING_ZEROS, magnitude);
        int normalised =
                nodes.apply(SHIFT_RIGHT_UNSIGNED, nodes.apply(SHIFT_LEFT, magnitude, zeros), nodes.constant(1));
        int below = nodes.apply(SUBTRACT, normalised, nodes.constant(1L));
        int octave = nodes.apply(
                ADD,
                nodes.cast(Type.LONG, nodes.apply(SUBTRACT, nodes.constant(OCTAVE_BIAS + LONG_FRACTION), zeros)),
                nodes.apply(SHIFT_RIGHT_UNSIGNED, below, nodes.constant(LONG_FRACTION)));
        int negatedThreshold = nodes.argument(Type.LONG, (long) -zeroThreshold);
        int isZero = nodes.apply(LESS_OR_EQUAL, negatedThreshold, nodes.apply(NEGATE, magnitude));
        return new Parts(octave, below, LONG_FRACTION, writer.signBit(writer.sample), isZero);
    }

    private static int buckets(int octaves, int scale) {
        return scale >= 0 ? octaves << scale : octaves >> -scale;
    }
}
