package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An angle written in doubles as {@code q pi/2 + r}, with {@code q} whole and {@code |r| <= pi/4}. A double can lie
 * within 2^-61 of a multiple of pi/2, so it takes over 120 bits of pi to get every bit of {@code r}.
 *
 * @param q the number of right angles, or any small number with the same remainder modulo 4
 */
record ReducedAngle(Term q, Pair r) {
    private static final double TWO_OVER_PI = 0x1.45f306dc9c883p-1;
    private static final double MOST_RIGHT_ANGLES = 0x1p23;

    // Parts of pi/2. The first three have exact products with any q up to the most.
    private static final double FIRST = 0x1.921fb54p+0;
    private static final double SECOND = 0x1.10b46p-30;
    private static final double THIRD = 0x1.1a62633p-54;
    private static final double FOURTH = 0x1.45c06e0e68948p-86;
    private static final double AFTER_FIRST = SECOND + THIRD;

    // The bits of 2/pi after 32 zeros: enough for the largest double.
    private static final long[] BITS_OF_TWO_OVER_PI = {
        0x00000000a2f9836eL,
        0x4e441529fc2757d1L,
        0xf534ddc0db629599L,
        0x3c439041fe5163abL,
        0xdebbc561b7246e3aL,
        0x424dd2e006492eeaL,
        0x09d1921cfe1deb1cL,
        0xb129a73ee88235f5L,
        0x2ebb4484e99c7026L,
        0xb45f7e413991d639L,
        0x835339f49c845f8bL,
        0xbdf9283b1ff897ffL,
        0xde05980fef2f118bL,
        0x5a0a6d1f6d367ecfL,
        0x27cb09b74f463f66L,
        0x9e5fea2d7527bac7L,
        0xebe5f17b3d0739f7L,
        0x8a5292ea6bfb5fb1L,
        0x1f8d5d0856033046L
    };
    /** The exponent of the angles that need those bits from the first zero on. */
    private static final int LEAST_LARGE_EXPONENT = 22;

    private static final int WORDS = 3;

    /** Returns a guard that an angle is small enough for {@link #ofSmall}: up to about 1.3e7. */
    static Term guardSmall(Term angle) {
        double rounder = Format.DOUBLE.rounder();
        return shifted(angle).bits().guard(rounder - MOST_RIGHT_ANGLES, rounder + MOST_RIGHT_ANGLES);
    }

    /** Cody and Waite's reduction, which subtracts {@code q} times each part of pi/2 in turn. */
    static ReducedAngle ofSmall(Term angle) {
        Term q = shifted(angle).minus(Format.DOUBLE.rounder());
        Term rough = angle.to(Type.DOUBLE).minus(q.times(FIRST));
        return new ReducedAngle(
                q,
                angle.format() == Format.FLOAT
                        ? new Pair(rough, q.times(AFTER_FIRST))
                        : Pair.difference(rough.minus(q.times(SECOND)), q.times(THIRD))
                                .minus(q.times(FOURTH)));
    }

    private static Term shifted(Term angle) {
        return angle.to(Type.DOUBLE).times(TWO_OVER_PI).plus(Format.DOUBLE.rounder());
    }

    /**
     * Payne and Hanek's reduction. It multiplies the significand, as an integer, by only those bits of 2/pi that give
     * neither whole turns nor less than matters.
     */
    static ReducedAngle ofLarge(Term angle) {
        Format wide = Format.DOUBLE;
        Term x = angle.to(Type.DOUBLE);
        Term significand = x.bits().and(wide.fractionMask()).or(1L << wide.fractionBits);
        Term offset = x.bits().magnitudeBits().shiftRight(wide.fractionBits).minus(wide.bias + LEAST_LARGE_EXPONENT);
        List<Term> words = wordsFrom(offset, angle.format().bias - LEAST_LARGE_EXPONENT);

        // The product in right angles: top has 2 whole bits and 62 of the fraction, and the next 63 are in middle.
        // MULTIPLY_HIGH takes the second word as signed, which a carry into the first makes up for.
        Term middle = significand
                .times(words.get(1))
                .shiftRight(1)
                .plus(significand.apply(Op.MULTIPLY_HIGH, words.get(2).shiftRight(1)));
        Term top = significand
                .times(words.get(0).plus(words.get(1).shiftRight(63)))
                .plus(significand.apply(Op.MULTIPLY_HIGH, words.get(1)))
                .plus(middle.shiftRight(63));
        Term q = top.plus(1L << 61).shiftRight(62);
        Term fraction = top.minus(q.shiftLeft(62));

        Pair upper = Pair.sum(
                fraction.and(-1L << 32).to(Type.DOUBLE),
                fraction.and((1L << 32) - 1).to(Type.DOUBLE));
        Term lower = middle.magnitudeBits().to(Type.DOUBLE).times(0x1p-63);
        Pair turned = Pair.difference(upper.high(), upper.excess().minus(lower))
                .times(x.sign().times(0x1p-62))
                .shortened();
        Term rest = turned.high().times(AFTER_FIRST).minus(turned.excess().times(Math.PI / 2));
        return new ReducedAngle(
                q.toReal().times(x.sign()), Pair.sum(turned.high().times(FIRST), rest));
    }

    /** Returns three words of 2/pi from an offset in bits. A barrel shifter of selects stands in for a table. */
    private static List<Term> wordsFrom(Term offset, int greatestOffset) {
        List<Term> words =
                Arrays.stream(BITS_OF_TWO_OVER_PI).mapToObj(offset::constant).toList();
        for (int step = Integer.highestOneBit(greatestOffset / Long.SIZE); step > 0; step /= 2) {
            words = skipping(words, step, offset.and((long) step * Long.SIZE).isEqualTo(0));
        }
        List<Term> aligned = words;
        // A shift's distance counts modulo 64, so the right shift by 64 - offset takes two steps.
        return IntStream.range(0, WORDS)
                .mapToObj(i -> aligned.get(i)
                        .shiftLeft(offset)
                        .or(aligned.get(i + 1).shiftRight(1).shiftRight(offset.not())))
                .toList();
    }

    private static List<Term> skipping(List<Term> words, int step, Term stay) {
        return IntStream.range(0, WORDS + step)
                .mapToObj(i -> stay.select(words.get(i), words.get(i + step)))
                .toList();
    }
}
