package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The functions that may differ from Java's: how far they do, where they must not, and that they always agree. */
class TranscendentalTest {
    private static final int SAMPLES = Integer.getInteger("gpuflux.accuracy.samples", 1 << 15);
    private static final int CHUNK = 1 << 15;
    private static final Shape CPU = new Shape(16, 4);
    private static final Shape GPU = new Shape(1, 1);
    private static final List<Transcendental> FUNCTIONS = Arrays.stream(Op.values())
            .filter(Op::isTranscendental)
            .map(Transcendental::of)
            .toList();
    private static final Map<Shape, Program> PROGRAMS = new HashMap<>();

    private record Shape(int width, int builtInWidth) {}

    private record Arguments(double a, double b) {}

    private record Call(Transcendental function, Type type) {}

    private record Program(Evaluator evaluator, Map<Call, Integer> results) {}

    @Test
    void errorsAreWithinTheStatedBounds() {
        Map<Call, Double> greatest = new HashMap<>();
        Random random = new Random(3);
        for (int done = 0; done < SAMPLES; done += CHUNK) {
            List<Arguments> rows = done == 0 ? new ArrayList<>(specialPairs()) : new ArrayList<>();
            rows.addAll(randomRows(CHUNK, random));
            for (Shape shape : List.of(CPU, GPU)) {
                evaluate(shape, rows)
                        .forEach((call, actual) -> greatest.merge(call, greatestError(call, rows, actual), Math::max));
            }
        }
        for (Transcendental function : FUNCTIONS) {
            System.out.printf(
                    Locale.ROOT,
                    "%-6s double %.2f ulps, float %.2f ulps%n",
                    function,
                    greatest.get(new Call(function, Type.DOUBLE)),
                    greatest.get(new Call(function, Type.FLOAT)));
        }
    }

    private static double greatestError(Call call, List<Arguments> rows, double[] actual) {
        double greatest = 0;
        for (int row = 0; row < rows.size(); row++) {
            double a = rounded(call.type(), rows.get(row).a());
            double b = rounded(call.type(), rows.get(row).b());
            double error = call.function().error(call.type(), a, b, actual[row]);
            if (error > 0.5) {
                int bound = call.function().bound(call.type(), a);
                assertThat(error)
                        .as("%s of %s, %s gave %s", call, a, b, actual[row])
                        .isLessThanOrEqualTo(bound);
            }
            greatest = Math.max(greatest, error);
        }
        return greatest;
    }

    @ParameterizedTest
    @EnumSource(Transcendental.class)
    void zerosInfinitiesAndNaNsGiveExactlyJavasResults(Transcendental function) {
        List<Arguments> rows = specialPairs().stream()
                .filter(row -> isLimit(row.a()) || (function.isBinary() && isLimit(row.b())))
                .toList();

        assertExact(function, rows);
    }

    @Test
    void oneIsExactWhereTheResultIsZero() {
        for (Transcendental function : List.of(Transcendental.LOG, Transcendental.LOG10, Transcendental.ACOS)) {
            assertExact(function, unary(DoubleStream.of(1)));
        }
    }

    @Test
    void log10OfAPowerOfTenIsWhole() {
        assertExact(
                Transcendental.LOG10, unary(DoubleStream.iterate(1, x -> x * 10).limit(23)));
    }

    @Test
    void expm1AndTanhReachTheirLimits() {
        assertExact(Transcendental.EXPM1, unary(DoubleStream.of(-37.44, -38, -50, -800, -1e30)));
        assertExact(Transcendental.TANH, unary(DoubleStream.of(19.07, -19.07, 22, -400, 1e30)));
    }

    @Test
    void powersOfIntegersAreExactWhereTheyCanBeRepresented() {
        List<Arguments> rows = new ArrayList<>();
        for (int base = -1000; base <= 1000; base++) {
            BigInteger odd = BigInteger.valueOf(base).abs().shiftRight(Integer.numberOfTrailingZeros(base));
            for (int exponent = 0; exponent < 200 && odd.pow(exponent).bitLength() <= 53; exponent++) {
                rows.add(new Arguments(base, exponent));
            }
        }
        IntStream.rangeClosed(-1074, 1024).forEach(exponent -> rows.add(new Arguments(-2, exponent)));

        for (Shape shape : List.of(CPU, GPU)) {
            Map<Call, double[]> results = evaluate(shape, rows);
            for (int row = 0; row < rows.size(); row++) {
                double exact = StrictMath.pow(rows.get(row).a(), rows.get(row).b());
                for (Type type : Values.FLOATING) {
                    if (rounded(type, exact) == exact) {
                        assertThat(results.get(new Call(Transcendental.POW, type))[row])
                                .as("%s of %s", type, rows.get(row))
                                .isEqualTo(exact);
                    }
                }
            }
        }
    }

    @Test
    void powersZeroOneAndTwoAreExact() {
        List<Arguments> rows = Stream.concat(specialPairs().stream(), randomRows(2048, new Random(4)).stream())
                .flatMap(row -> IntStream.of(0, 1, 2).mapToObj(exponent -> new Arguments(row.a(), exponent)))
                .distinct()
                .toList();

        assertExact(Transcendental.POW, rows);
    }

    @ParameterizedTest
    @CsvSource({"1", "4", "16"})
    void aResultDependsOnNeitherWidthNorLaneNorNeighbours(int width) {
        List<Arguments> rows = new ArrayList<>(specialPairs());
        rows.addAll(randomRows(8192, new Random(5)));
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, rows.size()).boxed().toList());
        Collections.shuffle(order, new Random(6));

        // Sorted by size, small arguments have small neighbours; shuffled, nearly all have a large or special one.
        rows.sort((x, y) -> Double.compare(Math.abs(x.a()), Math.abs(y.a())));
        Map<Call, double[]> sorted = evaluate(CPU, rows);
        Map<Call, double[]> shuffled = evaluate(
                new Shape(width, CPU.builtInWidth()),
                order.stream().map(rows::get).toList());

        sorted.forEach((call, results) -> assertThat(shuffled.get(call))
                .as("%s", call)
                .isEqualTo(order.stream().mapToDouble(row -> results[row]).toArray()));
    }

    @Test
    void theLibrarysOwnFunctionsAgreeBetweenKernelShapes() {
        List<Arguments> rows = randomRows(8192, new Random(8));
        Map<Call, double[]> cpu = evaluate(CPU, rows);
        Map<Call, double[]> gpu = evaluate(GPU, rows);

        for (Op op : EnumSet.of(Op.EXP, Op.LOG, Op.LOG10, Op.LOG1P, Op.POW, Op.SIN, Op.COS, Op.TAN)) {
            for (Type type : Values.FLOATING) {
                Call call = new Call(Transcendental.of(op), type);
                assertThat(gpu.get(call)).as("%s", call).isEqualTo(cpu.get(call));
            }
        }
    }

    @Test
    void aConstantArgumentGivesWhatAVariableOneDoes() {
        List<Arguments> rows = List.of(new Arguments(0.7315, 0.5), new Arguments(0.0917, -1), new Arguments(2, 3.3));
        Nodes nodes = new Nodes();
        List<Map<Call, Integer>> calls = rows.stream()
                .map(row -> callAll(nodes, nodes.constant(row.a()), nodes.constant(row.b())))
                .toList();

        long[][] constant = new Evaluator(nodes, 1, CPU.builtInWidth()).run(new long[1][Evaluator.ROW_MULTIPLE]);

        evaluate(CPU, rows)
                .forEach((call, variable) -> assertThat(calls.stream()
                                .mapToDouble(ids -> Arithmetic.real(call.type(), constant[ids.get(call)][0]))
                                .toArray())
                        .as("%s", call)
                        .isEqualTo(variable));
    }

    private static void assertExact(Transcendental function, List<Arguments> rows) {
        for (Shape shape : List.of(CPU, GPU)) {
            Map<Call, double[]> results = evaluate(shape, rows);
            for (Type type : Values.FLOATING) {
                double[] expected = rows.stream()
                        .mapToDouble(row -> function.expected(type, rounded(type, row.a()), rounded(type, row.b())))
                        .toArray();
                assertThat(results.get(new Call(function, type)))
                        .as("%s of %s in %s", function, type, shape)
                        .isEqualTo(expected);
            }
        }
    }

    private static boolean isLimit(double x) {
        return x == 0 || !Double.isFinite(x);
    }

    private static double rounded(Type type, double x) {
        return type == Type.FLOAT ? (float) x : x;
    }

    private static List<Arguments> unary(DoubleStream values) {
        return values.mapToObj(a -> new Arguments(a, 1)).toList();
    }

    private static List<Arguments> specialPairs() {
        double[] special = Arrays.stream(Values.special(Type.DOUBLE))
                .mapToDouble(Double::longBitsToDouble)
                .toArray();
        return Arrays.stream(special)
                .boxed()
                .flatMap(a -> Arrays.stream(special).mapToObj(b -> new Arguments(a, b)))
                .toList();
    }

    private static List<Arguments> randomRows(int count, Random random) {
        return Stream.generate(() -> randomRow(random)).limit(count).toList();
    }

    private static Arguments randomRow(Random random) {
        double a = randomArgument(random);
        // A third are exponents that take a power anywhere from underflow to overflow, of a float or of a double.
        double range = random.nextBoolean() ? 105 : 750;
        double exponent = random.nextDouble(-range, range) / StrictMath.log(Math.abs(a));
        return new Arguments(
                a, random.nextInt(3) > 0 ? randomArgument(random) : a < 0 ? Math.rint(exponent) : exponent);
    }

    private static double randomArgument(Random random) {
        return switch (random.nextInt(8)) {
            case 0 -> Arithmetic.real(Type.DOUBLE, Values.random(Type.DOUBLE, random));
            case 1 -> Arithmetic.real(Type.FLOAT, Values.random(Type.FLOAT, random));
            case 2 -> random.nextDouble(-750, 750);
            case 3 -> random.nextDouble(-105, 105);
            case 4 -> 1 + Math.scalb(random.nextDouble(-1, 1), -random.nextInt(53));
            case 5 -> (random.nextInt() >> random.nextInt(Integer.SIZE)) * (Math.PI / 2);
            case 6 -> Math.scalb(random.nextDouble(), (random.nextBoolean() ? -1020 : -124) - random.nextInt(24));
            default -> random.nextDouble(-2, 2);
        };
    }

    /** Applies every function, in both types, to each row. */
    private static Map<Call, double[]> evaluate(Shape shape, List<Arguments> rows) {
        Program program = PROGRAMS.computeIfAbsent(shape, TranscendentalTest::program);
        int padded = (rows.size() / Evaluator.ROW_MULTIPLE + 1) * Evaluator.ROW_MULTIPLE;
        long[][] columns = new long[2][padded];
        for (int row = 0; row < rows.size(); row++) {
            columns[0][row] = Arithmetic.bits(rows.get(row).a());
            columns[1][row] = Arithmetic.bits(rows.get(row).b());
        }
        long[][] bits = program.evaluator().run(columns);
        Map<Call, double[]> results = new HashMap<>();
        program.results()
                .forEach((call, node) -> results.put(
                        call,
                        Arrays.stream(bits[node], 0, rows.size())
                                .mapToDouble(value -> Arithmetic.real(call.type(), value))
                                .toArray()));
        return results;
    }

    private static Program program(Shape shape) {
        Nodes nodes = new Nodes();
        Map<Call, Integer> results = callAll(nodes, nodes.input(Type.DOUBLE, 0), nodes.input(Type.DOUBLE, 1));
        return new Program(new Evaluator(nodes, shape.width(), shape.builtInWidth()), results);
    }

    private static Map<Call, Integer> callAll(Nodes nodes, int first, int second) {
        Map<Call, Integer> results = new HashMap<>();
        for (Type type : Values.FLOATING) {
            int a = nodes.cast(type, first);
            int b = nodes.cast(type, second);
            for (Transcendental function : FUNCTIONS) {
                Op op = function.op();
                results.put(new Call(function, type), function.isBinary() ? nodes.apply(op, a, b) : nodes.apply(op, a));
            }
        }
        return results;
    }
}
