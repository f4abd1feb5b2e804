package io.gpuflux.scheduler.internal.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The pass itself, and the shape of its code, on which the back ends' speed depends. */
class PortableMathTest {
    private static final Set<Op> ODD =
            EnumSet.of(Op.SIN, Op.TAN, Op.ASIN, Op.ATAN, Op.ATAN2, Op.SINH, Op.TANH, Op.CBRT);
    private static final Set<Op> EVEN = EnumSet.of(Op.COS, Op.COSH, Op.HYPOT);

    private final Nodes nodes = new Nodes();

    static Stream<Call> calls() {
        return Call.all();
    }

    static Stream<Call> symmetricCalls() {
        return Call.all().filter(call -> ODD.contains(call.op) || EVEN.contains(call.op));
    }

    @Test
    void anExpressionWithNoFunctionIsReturnedAsItIs() {
        Expression root = nodes.build(nodes.apply(Op.SQRT, nodes.input(Type.DOUBLE, 0)), List.of());

        assertThat(PortableMath.expand(root)).isSameAs(root);
    }

    @Test
    void checksAndTheSlotsOfCapturesAreKept() {
        nodes.argument(Type.INT, 99);
        nodes.table(new Table(Element.INT, new int[1]));
        int limit = nodes.argument(Type.DOUBLE, 0);
        int entry = nodes.lookup(nodes.table(new Table(Element.DOUBLE, new double[2])), nodes.position());
        int digits = nodes.apply(Op.LOG10, nodes.apply(Op.MULTIPLY, nodes.input(Type.DOUBLE, 0), entry));
        Check tooLong = new Check(
                nodes.apply(Op.LESS, limit, digits),
                details -> new ArithmeticException(details[0] + " digits"),
                List.of(nodes.cast(Type.INT, digits)),
                List.of());
        Captures other = new Captures(
                new long[] {0, Arithmetic.bits(3.0)},
                List.of(new Table(Element.INT, new int[1]), new Table(Element.DOUBLE, new double[] {10, 1000})));

        Expression expanded =
                PortableMath.expand(nodes.build(digits, List.of(tooLong))).with(other);

        Interpreter interpreter = new Interpreter(expanded.nodes(), expanded.captures());
        interpreter.run(0, Arithmetic.bits(100.0));
        interpreter.verify(expanded.checks());
        assertThat(interpreter.value(expanded.result())).isEqualTo(Arithmetic.bits(3.0));
        interpreter.run(1, Arithmetic.bits(100.0));
        assertThatThrownBy(() -> interpreter.verify(expanded.checks())).hasMessage("5 digits");
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void aConstantSquareIsOneMultiplication(Type type) {
        int square = nodes.apply(Op.POW, nodes.input(type, 0), nodes.cast(type, nodes.constant(2)));

        assertThat(PortableMath.expand(nodes.build(square, List.of())).nodes())
                .containsExactly(new Node.Input(type, 0), new Node.Apply(Op.MULTIPLY, type, List.of(0, 0)));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void theCodeHasNoFunctionNoFusedMultiplyAddAndNoTable(Call call) {
        assertThat(call.code.nodes())
                .noneMatch(node ->
                        node instanceof Node.Apply apply && (apply.op().isTranscendental() || apply.op() == Op.FMA));
        assertThat(call.code.captures().tables()).isEmpty();
    }

    @Test
    void aRareArmSharesNoWorkWithAnyOtherArm() {
        int x = nodes.input(Type.DOUBLE, 0);
        int y = nodes.input(Type.DOUBLE, 1);
        int z = nodes.input(Type.DOUBLE, 2);
        int sum = x;
        for (Call call : Call.all().filter(call -> call.type == Type.DOUBLE).toList()) {
            for (int[] operands : new int[][] {{x, y}, {y, x}, {x, z}, {z, y}, {x, x}}) {
                int value = call.isBinary() ? nodes.apply(call.op, operands) : nodes.apply(call.op, operands[0]);
                sum = nodes.apply(Op.ADD, sum, value);
            }
        }
        Expression code = PortableMath.expand(nodes.build(sum, List.of()));

        BitSet taken = work(code, code.result());
        List<Node.Apply> branches = branches(code);
        assertThat(branches).hasSizeGreaterThan(40);
        for (Node.Apply branch : branches) {
            BitSet rare = work(code, branch.operands().get(2));
            assertThat(rare.stream().filter(taken::get).mapToObj(code.nodes()::get))
                    .isEmpty();
            taken.or(rare);
        }
    }

    @ParameterizedTest
    @MethodSource("calls")
    void ordinaryDataStaysInTheFastArm(Call call) {
        List<Arguments> rows = Arguments.pairsOf(0, 1e-6, 0.3, 1, 3, 7, 80, 1e7).stream()
                .filter(row -> isOrdinary(call, row))
                .toList();

        assertThat(rows).isNotEmpty().allSatisfy(row -> {
            call.apply(row.a(), row.b());
            assertThat(branches(call.code))
                    .allMatch(branch -> call.interpreter.value(branch.operands().get(0)) != 0);
        });
    }

    private static boolean isOrdinary(Call call, Arguments row) {
        return switch (call.op) {
            case EXP, EXPM1, SINH, COSH -> Math.abs(row.a()) <= 80;
            case LOG, LOG10, LOG1P -> Double.isFinite(call.inJava(row.a(), 0));
            case POW -> row.a() != 0 && Math.abs(row.b()) <= 7 && !Double.isNaN(call.inJava(row.a(), row.b()));
            case ATAN2 -> row.a() != 0 || row.b() != 0;
            default -> true;
        };
    }

    /** Intel's processors take a hundred times as long over them. */
    @ParameterizedTest
    @MethodSource("calls")
    void theFastArmMakesNoSubnormalsFromCommonValues(Call call) {
        BitSet fast = work(call.code, call.code.result());
        List<String> found = new ArrayList<>();
        for (Arguments row : Arguments.pairsOf(0, 1e-6, 0.3, 1, 2, 3, 1e6, Double.POSITIVE_INFINITY, Double.NaN)) {
            call.apply(row.a(), row.b());
            fast.stream()
                    .filter(id -> isSubnormal(call.code.nodes().get(id).type(), call.interpreter.value(id)))
                    .forEach(id -> found.add(row + " at " + call.code.nodes().get(id)));
        }

        assertThat(found).isEmpty();
    }

    private static boolean isSubnormal(Type type, long bits) {
        double size = type.isFloating() ? Math.abs(Arithmetic.real(type, bits)) : 0;
        return size > 0 && size < (type == Type.FLOAT ? Float.MIN_NORMAL : Double.MIN_NORMAL);
    }

    @ParameterizedTest
    @MethodSource("symmetricCalls")
    void oddAndEvenFunctionsAreExactlySo(Call call) {
        double sign = ODD.contains(call.op) ? -1 : 1;
        for (Arguments row : Arguments.random(1024, new Random(1))) {
            assertThat((Double) call.apply(-row.a(), row.b())).as("%s", row).isEqualTo((Double)
                    (sign * call.apply(row.a(), row.b())));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void cubeRootsOfCubesAreExact(Type type) {
        Call cbrt = new Call(Op.CBRT, type);

        assertThat(IntStream.rangeClosed(-256, 256)).allMatch(root -> cbrt.apply(root * root * root, 0) == root);
    }

    private static List<Node.Apply> branches(Expression code) {
        return code.nodes().stream()
                .flatMap(node -> node instanceof Node.Apply apply && apply.op() == Op.USUALLY
                        ? Stream.of(apply)
                        : Stream.empty())
                .toList();
    }

    /** Returns the operations that a node needs when no rare arm under it is taken. */
    private static BitSet work(Expression code, int root) {
        BitSet needed = new BitSet();
        needed.set(root);
        for (int id = root; id >= 0; id = needed.previousSetBit(id - 1)) {
            if (code.nodes().get(id) instanceof Node.Apply apply) {
                apply.operands().stream()
                        .limit(apply.op() == Op.USUALLY ? 2 : 3)
                        .forEach(needed::set);
            } else {
                needed.clear(id);
            }
        }
        return needed;
    }
}
