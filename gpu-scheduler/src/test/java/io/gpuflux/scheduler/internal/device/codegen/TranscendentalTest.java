package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.Arguments;
import io.gpuflux.scheduler.internal.math.PortableMath;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Portable math on a device: how far it is from Java's, where it must not differ, and that it always agrees. */
class TranscendentalTest {
    private static final int SAMPLES = 1 << 15;
    // The vector widths of the two kernel shapes.
    private static final int CPU = 16;
    private static final int GPU = 1;
    private static final List<Transcendental> FUNCTIONS = Arrays.stream(Op.values())
            .filter(Op::isTranscendental)
            .map(Transcendental::of)
            .toList();
    private static final List<Call> CALLS = Values.FLOATING.stream()
            .flatMap(type -> FUNCTIONS.stream().map(function -> new Call(function, type)))
            .toList();
    private static final Map<Integer, Evaluator> PROGRAMS = new HashMap<>();

    private record Call(Transcendental function, Type type) {}

    @Test
    void errorsAreWithinTheStatedBounds() {
        List<Arguments> rows = new ArrayList<>(specialPairs());
        rows.addAll(Arguments.random(SAMPLES, new Random(3)));

        for (int width : List.of(CPU, GPU)) {
            evaluate(width, rows).forEach((call, actual) -> assertWithinBound(call, rows, actual));
        }
    }

    private static void assertWithinBound(Call call, List<Arguments> rows, double[] actual) {
        for (int row = 0; row < rows.size(); row++) {
            double a = rounded(call.type(), rows.get(row).a());
            double b = rounded(call.type(), rows.get(row).b());
            double error = call.function().error(call.type(), a, b, actual[row]);
            if (error > 1) {
                assertThat(error)
                        .as("%s of %s, %s gave %s", call, a, b, actual[row])
                        .isLessThanOrEqualTo(call.function().bound(call.type()));
            }
        }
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

        for (int width : List.of(CPU, GPU)) {
            Map<Call, double[]> results = evaluate(width, rows);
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
        List<Arguments> rows = Stream.concat(specialPairs().stream(), Arguments.random(2048, new Random(4)).stream())
                .flatMap(row -> IntStream.of(0, 1, 2).mapToObj(exponent -> new Arguments(row.a(), exponent)))
                .distinct()
                .toList();

        assertExact(Transcendental.POW, rows);
    }

    @ParameterizedTest
    @CsvSource({"1", "4", "16"})
    void aResultDependsOnNeitherWidthNorLaneNorNeighbours(int width) {
        List<Arguments> rows = new ArrayList<>(specialPairs());
        rows.addAll(Arguments.random(8192, new Random(5)));
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, rows.size()).boxed().toList());
        Collections.shuffle(order, new Random(6));

        // Sorted by size, small arguments have small neighbours; shuffled, nearly all have a large or special one.
        rows.sort((x, y) -> Double.compare(Math.abs(x.a()), Math.abs(y.a())));
        Map<Call, double[]> sorted = evaluate(CPU, rows);
        Map<Call, double[]> shuffled =
                evaluate(width, order.stream().map(rows::get).toList());

        sorted.forEach((call, results) -> assertThat(shuffled.get(call))
                .as("%s", call)
                .isEqualTo(order.stream().mapToDouble(row -> results[row]).toArray()));
    }

    @Test
    void bothKernelShapesGiveTheInterpretersBits() {
        List<Arguments> rows = new ArrayList<>(specialPairs());
        rows.addAll(Arguments.random(2048, new Random(8)));
        Map<Call, double[]> cpu = evaluate(CPU, rows);
        Map<Call, double[]> gpu = evaluate(GPU, rows);

        for (Call call : CALLS) {
            Expression code = expanded(call);
            Interpreter interpreter = new Interpreter(code.nodes(), code.captures());
            double[] expected = rows.stream()
                    .mapToDouble(row -> {
                        interpreter.run(0, Arithmetic.bits(row.a()), Arithmetic.bits(row.b()));
                        return Arithmetic.real(call.type(), interpreter.value(code.result()));
                    })
                    .toArray();
            assertThat(cpu.get(call)).as("%s", call).isEqualTo(expected);
            assertThat(gpu.get(call)).as("%s", call).isEqualTo(expected);
        }
    }

    @Test
    void aConstantArgumentGivesWhatAVariableOneDoes() {
        List<Arguments> rows = List.of(new Arguments(0.7315, 0.5), new Arguments(0.0917, -1), new Arguments(2, 3.3));
        Nodes nodes = new Nodes();

        evaluate(CPU, rows)
                .forEach((call, variable) -> assertThat(rows.stream()
                                .map(row -> inline(call, nodes, nodes.constant(row.a()), nodes.constant(row.b())))
                                .mapToDouble(id -> Arithmetic.real(call.type(), ((Node.Constant) nodes.get(id)).bits()))
                                .toArray())
                        .as("%s", call)
                        .isEqualTo(variable));
    }

    private static void assertExact(Transcendental function, List<Arguments> rows) {
        for (int width : List.of(CPU, GPU)) {
            Map<Call, double[]> results = evaluate(width, rows);
            for (Type type : Values.FLOATING) {
                double[] expected = rows.stream()
                        .mapToDouble(row -> function.expected(type, rounded(type, row.a()), rounded(type, row.b())))
                        .toArray();
                assertThat(results.get(new Call(function, type)))
                        .as("%s of %s at width %s", function, type, width)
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
        return Arguments.pairsOf(Arrays.stream(Values.special(Type.DOUBLE))
                .mapToDouble(Double::longBitsToDouble)
                .toArray());
    }

    /** Applies every function, in both types, to each row. */
    private static Map<Call, double[]> evaluate(int width, List<Arguments> rows) {
        Evaluator program = PROGRAMS.computeIfAbsent(width, TranscendentalTest::program);
        int padded = (rows.size() / Evaluator.ROW_MULTIPLE + 1) * Evaluator.ROW_MULTIPLE;
        long[][] columns = new long[2][padded];
        for (int row = 0; row < rows.size(); row++) {
            columns[0][row] = Arithmetic.bits(rows.get(row).a());
            columns[1][row] = Arithmetic.bits(rows.get(row).b());
        }
        long[][] bits = program.run(columns);
        Map<Call, double[]> results = new HashMap<>();
        for (Call call : CALLS) {
            results.put(
                    call,
                    Arrays.stream(bits[CALLS.indexOf(call)], 0, rows.size())
                            .mapToDouble(value -> Arithmetic.real(call.type(), value))
                            .toArray());
        }
        return results;
    }

    private static Evaluator program(int width) {
        Nodes nodes = new Nodes();
        int a = nodes.input(Type.DOUBLE, 0);
        int b = nodes.input(Type.DOUBLE, 1);
        return new Evaluator(
                nodes, CALLS.stream().map(call -> inline(call, nodes, a, b)).toList(), width);
    }

    private static int inline(Call call, Nodes nodes, int a, int b) {
        Expression code = expanded(call);
        return nodes.inline(code, List.of(a, b))[code.result()];
    }

    /** Returns the portable code of a call on two columns of doubles. */
    private static Expression expanded(Call call) {
        Nodes nodes = new Nodes();
        int a = nodes.cast(call.type(), nodes.input(Type.DOUBLE, 0));
        int b = nodes.cast(call.type(), nodes.input(Type.DOUBLE, 1));
        Op op = call.function().op();
        int result = call.function().isBinary() ? nodes.apply(op, a, b) : nodes.apply(op, a);
        return PortableMath.expand(nodes.build(result, List.of()));
    }
}
