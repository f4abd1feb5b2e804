package io.gpuflux.scheduler.internal.jvm.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.PortableMath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Looks at which loops an expression becomes. What they compute is tested where they run. */
class LoweringTest {
    private final Nodes nodes = new Nodes();
    private final int x = nodes.input(Type.DOUBLE, 0);

    @Test
    void aScalarLoopEndsOnlyAtAFunctionThatEveryRowNeeds() {
        int log = nodes.apply(Op.LOG, x);
        int exp = nodes.apply(Op.EXP, log);
        int result = nodes.select(nodes.apply(Op.LESS, log, x), nodes.apply(Op.MULTIPLY, exp, exp), x);
        Expression expression = nodes.build(result, List.of());
        Placement placement = new Placement(expression.nodes(), List.of(result), List.of());

        assertThat(placement.row().shared()).containsExactly(log);
        assertThat(placement.arm(result, 1).shared()).containsExactly(exp);
        assertThat(loops(expression, LoopForm.SCALAR).stream()
                        .map(loop -> ops(loop).toList()))
                .containsExactly(List.of(Op.LOG), List.of(Op.EXP, Op.LESS, Op.MULTIPLY, Op.SELECT));
    }

    @ParameterizedTest
    @EnumSource(value = LoopForm.class, names = "SCALAR", mode = EnumSource.Mode.EXCLUDE)
    void anOrdinaryRowTakesNoBranchAndDoesItsFloatingPointInVectors(LoopForm form) {
        int result = nodes.select(
                nodes.apply(Op.LESS, x, nodes.constant(1.0)), nodes.apply(Op.EXP, x), nodes.apply(Op.LOG, x));
        List<LoopCode> loops = loops(PortableMath.expand(nodes.build(result, List.of())), form);
        List<LoopCode> always =
                loops.stream().filter(loop -> loop.gate() == Node.NONE).toList();

        assertThat(loops.size() - always.size()).as("loops that mend rare rows").isEqualTo(2);
        assertThat(always.stream().flatMap(loop -> loop.nodes().stream()))
                .noneMatch(node -> node.type() == Type.BOOLEAN);
        assertThat(always.stream().filter(loop -> loop.kind().isSimd()).flatMap(LoweringTest::ops))
                .contains(Op.MULTIPLY, Op.DIVIDE);
        assertThat(always.stream().filter(loop -> !loop.kind().isSimd()).flatMap(LoweringTest::ops))
                .doesNotContain(Op.MULTIPLY, Op.DIVIDE);
    }

    @ParameterizedTest
    @EnumSource
    void whatIsTheSameInEveryRowIsInNoLoop(LoopForm form) {
        int uniform = nodes.apply(Op.EXP, nodes.argument(Type.DOUBLE, 0));
        Expression expression = PortableMath.expand(nodes.build(nodes.apply(Op.ADD, x, uniform), List.of()));

        assertThat(loops(expression, form).stream().flatMap(LoweringTest::ops)).containsExactly(Op.ADD);
    }

    @ParameterizedTest
    @EnumSource(value = LoopForm.class, names = "SCALAR", mode = EnumSource.Mode.EXCLUDE)
    void aFunctionThatIsCalledAgainBringsFewNewLoops(LoopForm form) {
        int value = x;
        for (int call = 0; call < 16; call++) {
            value = nodes.apply(Op.EXP, value);
        }
        List<LoopCode> loops = loops(PortableMath.expand(nodes.build(value, List.of())), form).stream()
                .filter(loop -> loop.gate() == Node.NONE)
                .toList();

        assertThat(loops.stream().distinct().count()).isLessThanOrEqualTo(loops.size() / 4);
    }

    @Test
    void aLoopOfALongChainDoesNotRepeatTheLoopsBeforeIt() {
        int value = x;
        for (int call = 0; call < 80; call++) {
            value = nodes.apply(Op.EXP, value);
        }
        Expression expression = PortableMath.expand(nodes.build(value, List.of()));

        assertThat(loops(expression, LoopForm.SCALAR).stream().flatMap(LoweringTest::ops))
                .filteredOn(op -> op == Op.USUALLY)
                .hasSize(80);
    }

    @Test
    void theRoundsOfAnUnrolledLoopShareShortLoops() {
        int table = nodes.table(new Table(Element.DOUBLE, new double[1000]));
        int sum = x;
        for (int tree = 0; tree < 60; tree++) {
            int node = nodes.constant(0);
            for (int level = 0; level < 4; level++) {
                int threshold = nodes.lookup(table, nodes.apply(Op.ADD, nodes.constant(100 + 15 * tree), node));
                int side = nodes.select(nodes.apply(Op.LESS, x, threshold), nodes.constant(1), nodes.constant(2));
                node = nodes.apply(Op.ADD, nodes.apply(Op.ADD, node, node), side);
            }
            sum = nodes.apply(Op.ADD, sum, nodes.lookup(table, node));
        }
        List<LoopCode> loops = loops(nodes.build(sum, List.of()), LoopForm.SCALAR);

        assertThat(loops).hasSizeGreaterThan(30).allMatch(loop -> ops(loop).count() < 40);
        assertThat(loops.stream().distinct().count()).isLessThanOrEqualTo(4);
    }

    @Test
    void aLongBranchIsNotCutSinceEveryRowWouldThenTakeIt() {
        int value = x;
        for (int step = 0; step < 300; step++) {
            value = nodes.apply(Op.MULTIPLY, value, x);
        }
        int result = nodes.select(nodes.apply(Op.LESS, x, nodes.constant(0.0)), value, x);

        assertThat(loops(nodes.build(result, List.of()), LoopForm.SCALAR)).hasSize(1);
    }

    private static List<LoopCode> loops(Expression expression, LoopForm form) {
        List<LoopCode> loops = new ArrayList<>();
        Computation computation = new Computation(
                expression.nodes(),
                List.of(expression.result()),
                List.of(),
                Node.NONE,
                Node.NONE,
                Computation.Source.COLUMNS);
        Lowering.of(computation, List.of(Element.DOUBLE), form, code -> {
            loops.add(code);
            return code.generate();
        });
        return loops;
    }

    private static Stream<Op> ops(LoopCode loop) {
        return loop.nodes().stream().filter(Node.Apply.class::isInstance).map(node -> ((Node.Apply) node).op());
    }
}
