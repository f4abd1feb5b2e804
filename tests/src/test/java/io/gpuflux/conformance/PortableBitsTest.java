package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.results;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.Columns;
import io.gpuflux.DoubleOperators;
import io.gpuflux.Explanation;
import io.gpuflux.GpuOperators;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.function.DoubleMap2;
import io.gpuflux.function.DoubleMap3;
import io.gpuflux.function.FloatMap3;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** The transcendental functions give the same bits wherever they run, but on the plain JVM, which gives Math's. */
class PortableBitsTest {
    private static final int FUNCTIONS = 18;
    private static final int ROWS = 1024 * FUNCTIONS;
    /** An argument whose sinh is rounded correctly by Math, and the other way by portable math. */
    private static final double DISPUTED = 0.6;

    private static final double[] X = arguments(1);
    private static final double[] Y = arguments(2);
    private static final double[] WHICH =
            IntStream.range(0, ROWS).mapToDouble(row -> row % FUNCTIONS).toArray();

    private static final DoubleMap3 OF_DOUBLES = (x, y, which) -> switch ((int) which) {
        case 0 -> Math.exp(x);
        case 1 -> Math.expm1(x);
        case 2 -> Math.log(x);
        case 3 -> Math.log10(x);
        case 4 -> Math.log1p(x);
        case 5 -> Math.pow(x, y);
        case 6 -> Math.sin(x);
        case 7 -> Math.cos(x);
        case 8 -> Math.tan(x);
        case 9 -> Math.asin(x);
        case 10 -> Math.acos(x);
        case 11 -> Math.atan(x);
        case 12 -> Math.atan2(x, y);
        case 13 -> Math.sinh(x);
        case 14 -> Math.cosh(x);
        case 15 -> Math.tanh(x);
        case 16 -> Math.cbrt(x);
        default -> Math.hypot(x, y);
    };
    private static final FloatMap3 OF_FLOATS = (x, y, which) -> switch ((int) which) {
        case 0 -> (float) Math.exp(x);
        case 1 -> (float) Math.expm1(x);
        case 2 -> (float) Math.log(x);
        case 3 -> (float) Math.log10(x);
        case 4 -> (float) Math.log1p(x);
        case 5 -> (float) Math.pow(x, y);
        case 6 -> (float) Math.sin(x);
        case 7 -> (float) Math.cos(x);
        case 8 -> (float) Math.tan(x);
        case 9 -> (float) Math.asin(x);
        case 10 -> (float) Math.acos(x);
        case 11 -> (float) Math.atan(x);
        case 12 -> (float) Math.atan2(x, y);
        case 13 -> (float) Math.sinh(x);
        case 14 -> (float) Math.cosh(x);
        case 15 -> (float) Math.tanh(x);
        case 16 -> (float) Math.cbrt(x);
        default -> (float) Math.hypot(x, y);
    };

    private static final GpuScheduler PORTABLE_JVM =
            Target.JVM.builder().portableMath().build();

    @AfterAll
    static void dispose() {
        PORTABLE_JVM.dispose();
    }

    @OnEveryTarget
    void devicesGiveThePortableBitsAndThePlainJvmGivesMaths(Target target) {
        double[] expected = target.isOpenCl() ? everyFunction(GpuOperators.on(PORTABLE_JVM)) : everyFunctionInJava();

        assertSameBits(everyFunction(target.operators()), expected);
    }

    /** The first test holds the devices to the same bits. */
    @ParameterizedTest
    @CsvSource({"JVM_SCALAR, scalar loops", "JVM_AUTO_VECTORISED, small loops", "JVM_VECTOR_API, Vector API loops"})
    void everyFormOfTheJvmGivesThePortableBits(Target target, String loops) {
        try (GpuScheduler scheduler = target.builder().portableMath().build()) {
            GpuOperators gpu = GpuOperators.on(scheduler);
            Flux<double[]> longest =
                    Flux.just(Columns.of(X, Y, WHICH)).transform(gpu.doubles().fusedMapColumns(OF_DOUBLES));

            assertThat(GpuOperators.explain(longest).summary()).contains(loops);
            assertSameBits(everyFunction(gpu), everyFunction(GpuOperators.on(PORTABLE_JVM)));
        }
    }

    /** A device compiles the rare arm of a repeated function only once, and calls it. */
    @OnEveryTarget
    void repeatedFunctionsGiveThePortableBitsToo(Target target) {
        DoubleMap2 repeats = (x, y) -> Math.atan2(Math.sin(x), Math.sin(y)) + Math.atan2(y, x);
        Function<GpuOperators, double[]> run = gpu -> results(
                        Flux.just(Columns.of(X, Y)).transform(gpu.doubles().fusedMapColumns(repeats)))
                .get(0);

        assertSameBits(
                run.apply(target.operators()),
                target.isOpenCl()
                        ? run.apply(GpuOperators.on(PORTABLE_JVM))
                        : IntStream.range(0, ROWS)
                                .mapToDouble(row -> repeats.apply(X[row], Y[row]))
                                .toArray());
    }

    @Test
    void autoGivesThePortableBitsOnTheJvm() {
        GpuScheduler auto = GpuScheduler.builder()
                .backend(Backend.AUTO)
                .devices(device -> false)
                .build();
        try {
            assertSameBits(everyFunction(GpuOperators.on(auto)), everyFunction(GpuOperators.on(PORTABLE_JVM)));
        } finally {
            auto.dispose();
        }
    }

    @Test
    void portableBitsAreNearMathsButNotTheSame() {
        double[] portable = everyFunction(GpuOperators.on(PORTABLE_JVM));
        double[] javas = everyFunctionInJava();

        assertThat(IntStream.range(0, 2 * ROWS).filter(row -> Double.compare(portable[row], javas[row]) != 0))
                .isNotEmpty()
                .allMatch(row -> Math.abs(portable[row] - javas[row])
                        <= 3 * (row < ROWS ? Math.ulp(javas[row]) : Math.ulp((float) javas[row])));
    }

    @OnEveryTarget
    void aConstantArgumentGivesWhatAVariableOneDoes(Target target) {
        DoubleMap difference = x -> Math.sinh(x) - Math.sinh(DISPUTED);

        assertThat(apply(target.operators().doubles(), difference, DISPUTED)).containsExactly(0);
    }

    @OnEveryTarget
    void aFailureIsFoundWithTheBitsThatFlaggedIt(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        double result = apply(gpu, Math::sinh, DISPUTED)[0];

        StepVerifier.create(Flux.just(new double[] {1}, new double[] {DISPUTED})
                        .transform(gpu.fusedMap(x -> 6 / (Math.sinh(x) == result ? 0 : 2))))
                .assertNext(array -> assertThat(array).containsExactly(3))
                .verifyError(ArithmeticException.class);
    }

    /** The two tests above could not fail where the libraries agree. */
    @Test
    void theLibrariesDisagreeOnThatConstant() {
        assertThat(apply(GpuOperators.on(PORTABLE_JVM).doubles(), Math::sinh, DISPUTED)[0])
                .isNotEqualTo(Math.sinh(DISPUTED));
    }

    @Test
    void explanationsAndLimitsSeeTheFunctionsAsWritten() {
        DoubleOperators gpu = GpuOperators.on(PORTABLE_JVM).doubles();
        // Expanded, these have more operations than a lambda may, and together more than a kernel may.
        DoubleMap sines = x -> {
            for (int i = 0; i < 50; i++) {
                x = Math.sin(x);
            }
            return x;
        };

        Explanation explanation = GpuOperators.explain(Flux.<double[]>never()
                .transform(gpu.fusedMap(Math::exp))
                .transform(gpu.fusedMap(sines))
                .transform(gpu.fusedMap(sines)));

        assertThat(explanation.segments()).hasSize(1);
        assertThat(explanation.segments().get(0).expression()).startsWith("x = exp(x)\n");
    }

    private static double[] apply(DoubleOperators gpu, DoubleMap function, double x) {
        return results(Flux.just(new double[] {x}).transform(gpu.fusedMap(function)))
                .get(0);
    }

    /** Returns the results for doubles, and then those for floats. */
    private static double[] everyFunction(GpuOperators gpu) {
        double[] doubles = results(Flux.just(Columns.of(X, Y, WHICH))
                        .transform(gpu.doubles().fusedMapColumns(OF_DOUBLES)))
                .get(0);
        float[] floats = results(Flux.just(Columns.of(floats(X), floats(Y), floats(WHICH)))
                        .transform(gpu.floats().fusedMapColumns(OF_FLOATS)))
                .get(0);
        return DoubleStream.concat(
                        Arrays.stream(doubles), IntStream.range(0, ROWS).mapToDouble(row -> floats[row]))
                .toArray();
    }

    private static double[] everyFunctionInJava() {
        return DoubleStream.concat(
                        IntStream.range(0, ROWS).mapToDouble(row -> OF_DOUBLES.apply(X[row], Y[row], WHICH[row])),
                        IntStream.range(0, ROWS)
                                .mapToDouble(
                                        row -> OF_FLOATS.apply((float) X[row], (float) Y[row], (float) WHICH[row])))
                .toArray();
    }

    private static void assertSameBits(double[] actual, double[] expected) {
        List<String> faults = IntStream.range(0, expected.length)
                .filter(row -> Double.compare(actual[row], expected[row]) != 0)
                .limit(10)
                .mapToObj(row -> "row %d (function %d of %s) with %s, %s gave %s, not %s"
                        .formatted(
                                row,
                                row % FUNCTIONS,
                                row < ROWS ? "double" : "float",
                                X[row % ROWS],
                                Y[row % ROWS],
                                actual[row],
                                expected[row]))
                .toList();
        assertThat(faults).isEmpty();
    }

    private static double[] arguments(long seed) {
        double[] special = {0, 1, 2, Double.MIN_VALUE, Float.MIN_VALUE, Double.POSITIVE_INFINITY, Double.NaN};
        Random random = new Random(seed);
        return DoubleStream.generate(() -> switch (random.nextInt(6)) {
                    case 0 -> special[random.nextInt(special.length)];
                    case 1 -> Double.longBitsToDouble(random.nextLong());
                    case 2 -> Float.intBitsToFloat(random.nextInt());
                    case 3 -> random.nextDouble(random.nextBoolean() ? 110 : 750);
                    default -> random.nextDouble(2);
                })
                .map(size -> random.nextBoolean() ? size : -size)
                .limit(ROWS)
                .toArray();
    }

    private static float[] floats(double[] values) {
        float[] floats = new float[values.length];
        IntStream.range(0, values.length).forEach(row -> floats[row] = (float) values[row]);
        return floats;
    }
}
