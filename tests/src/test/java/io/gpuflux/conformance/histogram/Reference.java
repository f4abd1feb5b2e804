package io.gpuflux.conformance.histogram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Bins, with what they mean worked out in big numbers. It shares no code with the library. */
sealed interface Reference {
    Bins bins();

    /** Returns a value at or beside a boundary. */
    double boundary(Random random);

    /** Returns the function that names each sample's place in the histogram of these samples. None is NaN. */
    Function<Number, String> places(List<Number> samples);

    static Reference even(double lower, double upper, int n) {
        BigDecimal width = new BigDecimal(upper).subtract(new BigDecimal(lower));
        double[] edges = IntStream.rangeClosed(0, n)
                .mapToDouble(i -> width.multiply(BigDecimal.valueOf(i))
                        .divide(BigDecimal.valueOf(n), new MathContext(300))
                        .add(new BigDecimal(lower))
                        .doubleValue())
                .toArray();
        return new Listed(Bins.even(lower, upper, n), edges, false);
    }

    static Reference exponential(int scale) {
        return new Exponential(scale, Integer.MAX_VALUE, 0);
    }

    /** Returns even bins, edges, upper bounds and exponential bins. Each kind always has the same kernel. */
    static List<Reference> ofEachKind(Random random, double reach) {
        double[] edges = random.doubles(12, -reach, reach).sorted().toArray();
        edges[(int) Math.min(11, Arrays.stream(edges).filter(edge -> edge < 0).count())] = 0;
        return List.of(
                even(-reach * random.nextInt(3) / 2, reach * random.nextDouble(0.5, 1), random.nextInt(1, 150)),
                new Listed(Bins.edges(edges), edges, false),
                new Listed(Bins.upperBounds(edges), edges, true),
                new Exponential(
                        random.nextInt(-10, 11),
                        random.nextBoolean() ? Integer.MAX_VALUE : random.nextInt(3, 200),
                        random.nextInt(3) == 0 ? reach / 64 : 0));
    }

    /** Returns samples that crowd the boundaries. Some sets have one sign, so that a zero is their extreme. */
    default List<Number> samples(SampleType<?> type, int count, double reach, Random random) {
        int sign = random.nextInt(-1, 3);
        boolean extremes = random.nextInt(3) == 0;
        List<Number> samples = new ArrayList<>();
        while (samples.size() < count) {
            Number sample = switch (random.nextInt(8)) {
                case 0 -> type.odd(random, extremes && random.nextBoolean());
                case 1, 2, 3 -> type.near(random.nextDouble(-1.2, 1.2) * reach, random);
                default -> type.near(boundary(random), random);
            };
            if (Math.abs(sign) != 1 || !(sample.doubleValue() * sign < 0)) {
                samples.add(sample);
            }
        }
        return samples;
    }

    default void check(String label, Histogram actual, List<Number> samples) {
        Function<Number, String> place =
                places(samples.stream().filter(Reference::isFinite).toList());
        Map<String, Long> expected = new TreeMap<>();
        samples.forEach(x -> expected.merge(Double.isNaN(x.doubleValue()) ? "NaN" : place.apply(x), 1L, Long::sum));
        Map<String, Long> counted =
                new TreeMap<>(Map.of("NaN", actual.nan(), "under", actual.underflow(), "over", actual.overflow()));
        for (Bucket bucket : actual.buckets()) {
            boolean negative = actual.scale().isPresent() && bucket.index() != Integer.MIN_VALUE && bucket.lower() < 0;
            counted.merge((negative ? "negative " : "") + bucket.index(), bucket.count(), Long::sum);
        }
        counted.values().removeIf(count -> count == 0);
        String what = label + " in " + bins();
        assertThat(counted).as(what).isEqualTo(expected);
        assertThat(actual.total()).as(what).isEqualTo(samples.size());

        double[] finite = samples.stream()
                .filter(Reference::isFinite)
                .mapToDouble(Number::doubleValue)
                .toArray();
        DoubleSummaryStatistics summary = Arrays.stream(finite).summaryStatistics();
        assertThat(List.of(actual.min(), actual.max()))
                .as(what)
                .isEqualTo(
                        finite.length == 0
                                ? List.of(Double.NaN, Double.NaN)
                                : List.of(summary.getMin(), summary.getMax()));
        double magnitude = Arrays.stream(finite).map(Math::abs).sum();
        if (Double.isFinite(2 * magnitude)) {
            assertThat(actual.sum()).as(what).isCloseTo(summary.getSum(), within(finite.length * Math.ulp(magnitude)));
        }
    }

    private static boolean isFinite(Number sample) {
        return Double.isFinite(sample.doubleValue());
    }

    private static BigDecimal exact(Number sample) {
        return sample instanceof Long whole ? BigDecimal.valueOf(whole) : new BigDecimal(sample.doubleValue());
    }

    /** Bins between edges: (a, b] and open at both ends if {@code closedAbove}, and otherwise [a, b). */
    record Listed(Bins bins, double[] edges, boolean closedAbove) implements Reference {
        @Override
        public double boundary(Random random) {
            return edges[random.nextInt(edges.length)];
        }

        @Override
        public Function<Number, String> places(List<Number> samples) {
            List<BigDecimal> exactEdges =
                    Arrays.stream(edges).mapToObj(BigDecimal::new).toList();
            return sample -> {
                long passed = sample.doubleValue() > 0 ? edges.length : 0;
                if (isFinite(sample)) {
                    BigDecimal x = exact(sample);
                    passed = exactEdges.stream()
                            .takeWhile(edge -> edge.compareTo(x) < (closedAbove ? 0 : 1))
                            .count();
                }
                if (closedAbove) {
                    return String.valueOf(passed);
                }
                return passed == 0 ? "under" : passed == edges.length ? "over" : String.valueOf(passed - 1);
            };
        }
    }

    record Exponential(int scale, int maxBuckets, double zeroThreshold) implements Reference {
        @Override
        public Bins bins() {
            return Bins.exponential(scale).maxBuckets(maxBuckets).zeroThreshold(zeroThreshold);
        }

        @Override
        public double boundary(Random random) {
            int perOctave = 1 << Math.max(0, scale);
            double power = Math.pow(2, random.nextInt(-4 * perOctave, 62 * perOctave) / (double) perOctave);
            return (random.nextInt(8) == 0 ? zeroThreshold : power) * (random.nextBoolean() ? 1 : -1);
        }

        @Override
        public Function<Number, String> places(List<Number> samples) {
            int coarser = Math.max(stepsToFit(samples, 1), stepsToFit(samples, -1));
            return sample -> {
                if (!isFinite(sample)) {
                    return sample.doubleValue() > 0 ? "over" : "under";
                }
                return isZero(sample)
                        ? String.valueOf(Integer.MIN_VALUE)
                        : (sample.doubleValue() < 0 ? "negative " : "") + (index(sample) >> coarser);
            };
        }

        private int stepsToFit(List<Number> samples, int sign) {
            IntSummaryStatistics indexes = samples.stream()
                    .filter(sample ->
                            maxBuckets < Integer.MAX_VALUE && sample.doubleValue() * sign > 0 && !isZero(sample))
                    .mapToInt(this::index)
                    .summaryStatistics();
            int steps = 0;
            while (indexes.getCount() > 0 && (indexes.getMax() >> steps) - (indexes.getMin() >> steps) >= maxBuckets) {
                steps++;
            }
            return steps;
        }

        private boolean isZero(Number sample) {
            return exact(sample).abs().compareTo(new BigDecimal(zeroThreshold)) <= 0;
        }

        /** With x = m 2^e, the index is one less than the ceiling of log2(x^(2^scale)). */
        private int index(Number sample) {
            int e = sample instanceof Long ? 0 : Math.getExponent(sample.doubleValue()) - 52;
            BigInteger m = BigInteger.valueOf(
                            sample instanceof Long whole ? whole : (long) Math.scalb(sample.doubleValue(), -e))
                    .abs();
            int power = 1 << Math.max(0, scale);
            return (m.pow(power).subtract(BigInteger.ONE).bitLength() + e * power - 1) >> Math.max(0, -scale);
        }
    }
}
