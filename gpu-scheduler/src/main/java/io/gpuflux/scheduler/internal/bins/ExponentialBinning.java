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
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Buckets (base^i, base^(i+1)] by magnitude, with base = 2^(2^-scale). The exponent gives the octave (the range between
 * two powers of two), and one lookup gives the bucket within it. A bucket's code is {@code origin + 2 i}, plus 1 for
 * negative samples, so that nearby magnitudes have nearby codes.
 *
 * <p>One ulp is subtracted from the magnitude first. Buckets include their upper bound, and this moves a power of two
 * into the last bucket of the octave below.
 */
public final class ExponentialBinning extends CachedBinning {
    public static final int MIN_SCALE = -10;
    public static final int MAX_SCALE = Octave.FINEST_SCALE;

    /** Makes every octave's number positive, and is a whole number of buckets at every scale. */
    private static final int OCTAVE_BIAS = 2048;

    private static final int LIKELY_OCTAVES = 32;

    private static final List<ExponentialBinning> PLAIN = IntStream.rangeClosed(MIN_SCALE, MAX_SCALE)
            .mapToObj(scale -> new ExponentialBinning(scale, 0))
            .toList();

    private final int scale;
    private final double zeroThreshold;

    /** The nodes that count half buckets, as {@link Octave#table} defines them. */
    private record Halves(Nodes nodes, int table, int cellBits, int lastCell) {
        Halves(BinningWriter writer, Octave.Shape shape) {
            this(writer, Octave.table(shape), shape.cellBits());
        }

        private Halves(BinningWriter writer, Table table, int cellBits) {
            this(
                    writer.nodes,
                    writer.nodes.table(table),
                    writer.argument(cellBits),
                    writer.argument(table.length() - 1));
        }

        /** Returns the half buckets below a number, given as a long with its octave above its fraction bits. */
        int upTo(int bits) {
            int cell = nodes.cast(Type.INT, nodes.apply(SHIFT_RIGHT_UNSIGNED, bits, cellBits));
            int entry = nodes.lookup(table, nodes.apply(AND, cell, lastCell));
            return nodes.apply(SHIFT_RIGHT_UNSIGNED, nodes.apply(ADD, bits, entry), cellBits);
        }
    }

    ExponentialBinning(int scale, double zeroThreshold) {
        // However coarse the scale, values around 1 cover two buckets.
        super(
                origin(scale) + 2 * buckets(Double.MAX_EXPONENT + 1, scale),
                2 * Math.max(2, buckets(LIKELY_OCTAVES, scale)));
        this.scale = scale;
        this.zeroThreshold = zeroThreshold;
    }

    /** Binnings with no threshold are shared, so that the expression of each is built only once. */
    public static ExponentialBinning of(int scale, double zeroThreshold) {
        return zeroThreshold == 0 ? PLAIN.get(scale - MIN_SCALE) : new ExponentialBinning(scale, zeroThreshold);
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
    int write(BinningWriter writer) {
        return writer.type == Type.LONG ? ofLong(writer) : ofDouble(writer);
    }

    private int ofDouble(BinningWriter writer) {
        Nodes nodes = writer.nodes;
        int x = nodes.cast(Type.DOUBLE, writer.sample);
        int bits = nodes.apply(AND, nodes.apply(REINTERPRET, x), nodes.constant(Long.MAX_VALUE));
        int magnitude = nodes.apply(REINTERPRET, bits);
        Halves halves = new Halves(writer, new Octave.Shape(scale, DOUBLE_FRACTION, OCTAVE_BIAS - Double.MAX_EXPONENT));
        int ulp = nodes.constant(1L);
        IntUnaryOperator codeOfBits = normal -> signed(writer, halves.upTo(nodes.apply(SUBTRACT, normal, ulp)), x);
        int code = codeOfBits.applyAsInt(writer.type == Type.DOUBLE ? normalised(nodes, magnitude, bits) : bits);
        int isZero = nodes.apply(LESS_OR_EQUAL, magnitude, writer.argument(zeroThreshold));
        // Most samples are finite, normal and outside the zero bucket.
        int least = nodes.argument(Type.LONG, Arithmetic.bits(Math.max(zeroThreshold, Double.MIN_NORMAL)) + 1);
        int greatest = nodes.constant(Arithmetic.bits(Double.MAX_VALUE));
        int unusual = nodes.apply(OR, nodes.apply(SUBTRACT, bits, least), nodes.apply(SUBTRACT, greatest, bits));
        return writer.withShortcut(
                unusual, codeOfBits.applyAsInt(bits), nodes.select(isZero, nodes.constant((long) ZERO), code));
    }

    /** Normalises a subnormal by converting its bits from an integer, which avoids slow subnormal arithmetic. */
    private static int normalised(Nodes nodes, int magnitude, int bits) {
        int rounder = nodes.constant(0x1p52);
        int offset = nodes.apply(REINTERPRET, nodes.apply(OR, bits, nodes.apply(REINTERPRET, rounder)));
        int integer = nodes.apply(REINTERPRET, nodes.apply(SUBTRACT, offset, rounder));
        long leastExponent = Double.MIN_EXPONENT - DOUBLE_FRACTION;
        int normalised = nodes.apply(ADD, integer, nodes.constant(leastExponent << DOUBLE_FRACTION));
        return nodes.select(nodes.apply(LESS, magnitude, nodes.constant(Double.MIN_NORMAL)), normalised, bits);
    }

    private int ofLong(BinningWriter writer) {
        Nodes nodes = writer.nodes;
        int fine = Math.max(scale, 0);
        // Read as unsigned, this is right for Long.MIN_VALUE too.
        int magnitude = nodes.apply(ABS, writer.sample);
        int zeros = nodes.apply(LEADING_ZEROS, magnitude);
        int normalised =
                nodes.apply(SHIFT_RIGHT_UNSIGNED, nodes.apply(SHIFT_LEFT, magnitude, zeros), nodes.constant(1));
        // The leading bit stays above the fraction and adds one to the octave. In a power of two, subtracting 1 clears
        // it, which gives the octave below.
        int below = nodes.apply(SUBTRACT, normalised, nodes.constant(1L));
        int octave = nodes.cast(Type.LONG, nodes.apply(SUBTRACT, nodes.constant(OCTAVE_BIAS + LONG_FRACTION), zeros));
        int halves = nodes.apply(
                ADD,
                nodes.apply(SHIFT_LEFT, octave, writer.argument(fine + 1)),
                new Halves(writer, new Octave.Shape(fine, LONG_FRACTION, 0)).upTo(below));
        int code =
                signed(writer, nodes.apply(SHIFT_RIGHT_UNSIGNED, halves, writer.argument(fine - scale)), writer.sample);
        int negatedThreshold = nodes.argument(Type.LONG, (long) -zeroThreshold);
        int isZero = nodes.apply(LESS_OR_EQUAL, negatedThreshold, nodes.apply(NEGATE, magnitude));
        return writer.withNonFinite(nodes.select(isZero, nodes.constant((long) ZERO), code));
    }

    /** Returns the code for a count of half buckets, by replacing its last bit with the sample's sign. */
    private static int signed(BinningWriter writer, int halves, int sample) {
        Nodes nodes = writer.nodes;
        int code = nodes.apply(OR, nodes.apply(AND, halves, nodes.constant(~1L)), writer.signBit(sample));
        return nodes.apply(ADD, code, nodes.constant((long) FIRST_BUCKET));
    }

    private static int buckets(int octaves, int scale) {
        return scale >= 0 ? octaves << scale : octaves >> -scale;
    }
}
