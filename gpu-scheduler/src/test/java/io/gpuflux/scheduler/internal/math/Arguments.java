package io.gpuflux.scheduler.internal.math;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Arguments on which to test a function. One that takes a single argument ignores the second. */
public record Arguments(double a, double b) {
    /** Returns every pair of these values and their negations. */
    public static List<Arguments> pairsOf(double... values) {
        double[] signed = Arrays.stream(values)
                .flatMap(x -> DoubleStream.of(x, -x))
                .distinct()
                .toArray();
        return Arrays.stream(signed)
                .boxed()
                .flatMap(a -> Arrays.stream(signed).mapToObj(b -> new Arguments(a, b)))
                .toList();
    }

    /** Returns arguments of every size, with many where a function is hard to get right. */
    public static List<Arguments> random(int count, Random random) {
        return Stream.generate(() -> pair(random)).limit(count).toList();
    }

    private static Arguments pair(Random random) {
        double a = one(random);
        // A third are exponents that take a power anywhere from underflow to overflow, of a float or of a double.
        double range = random.nextBoolean() ? 105 : 750;
        double exponent = random.nextDouble(-range, range) / StrictMath.log(Math.abs(a));
        return new Arguments(a, random.nextInt(3) > 0 ? one(random) : a < 0 ? Math.rint(exponent) : exponent);
    }

    private static double one(Random random) {
        return switch (random.nextInt(14)) {
            case 0 -> Double.longBitsToDouble(random.nextLong());
            case 1 -> Float.intBitsToFloat(random.nextInt());
            case 2 -> random.nextDouble(-750, 750);
            case 3 -> random.nextDouble(-105, 105);
            case 4 -> random.nextDouble(-22, 22);
            case 5 -> 1 + Math.scalb(random.nextDouble(-1, 1), -random.nextInt(53));
            case 6 -> (random.nextInt() >> random.nextInt(Integer.SIZE)) * (Math.PI / 2);
            case 7 -> Math.scalb(random.nextDouble(), (random.nextBoolean() ? -1020 : -124) - random.nextInt(24));
            case 8 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-70, 70));
            case 9 -> random.nextInt(-40, 40) / 4.0;
            case 10 -> random.nextDouble(-0.6, 0.6);
            default -> random.nextDouble(-2, 2);
        };
    }
}
