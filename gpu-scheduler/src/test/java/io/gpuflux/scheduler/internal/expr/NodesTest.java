package io.gpuflux.scheduler.internal.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.List;
import org.junit.jupiter.api.Test;

class NodesTest {
    private final Nodes nodes = new Nodes();
    private final int x = nodes.input(Type.DOUBLE, 0);

    @Test
    void repeatedWorkIsSharedButEqualCapturesAndSignedZerosAreNot() {
        assertThat(nodes.apply(Op.ADD, x, nodes.constant(1.0))).isEqualTo(nodes.apply(Op.ADD, x, nodes.constant(1.0)));
        assertThat(nodes.argument(Type.INT, 1)).isNotEqualTo(nodes.argument(Type.INT, 1));
        assertThat(nodes.constant(0.0)).isNotEqualTo(nodes.constant(-0.0)).isNotEqualTo(nodes.constant(0L));
    }

    @Test
    void foldsExactOperationsOnConstantsAlone() {
        int four = nodes.constant(4.0);

        assertThat(nodes.apply(Op.SQRT, four)).isEqualTo(nodes.constant(2.0));
        assertThat(nodes.cast(Type.INT, four)).isEqualTo(nodes.constant(4));
        assertThat(nodes.get(nodes.apply(Op.EXP, four))).isInstanceOf(Node.Apply.class);
        assertThat(nodes.get(nodes.apply(Op.NEGATE, nodes.argument(Type.INT, 4))))
                .isInstanceOf(Node.Apply.class);
    }

    @Test
    void leavesAloneWhatIsNoIdentityInFloatingPoint() {
        int zero = nodes.constant(0.0);

        assertThat(List.of(
                        nodes.apply(Op.ADD, x, zero),
                        nodes.apply(Op.MULTIPLY, x, zero),
                        nodes.apply(Op.SUBTRACT, x, x),
                        nodes.apply(Op.EQUAL, x, x)))
                .allMatch(node -> nodes.get(node) instanceof Node.Apply);
    }

    @Test
    void simplifiesLogic() {
        int yes = nodes.constant(true);
        int no = nodes.constant(false);
        int one = nodes.constant(1.0);
        int test = nodes.apply(Op.LESS, x, one);

        assertThat(List.of(
                        nodes.apply(Op.AND, yes, test),
                        nodes.apply(Op.OR, test, no),
                        nodes.apply(Op.AND, test, test),
                        nodes.apply(Op.NOT, nodes.apply(Op.NOT, test))))
                .containsOnly(test);
        assertThat(nodes.apply(Op.AND, test, no)).isEqualTo(no);
        assertThat(nodes.apply(Op.OR, yes, test)).isEqualTo(yes);
        assertThat(List.of(
                        nodes.select(yes, x, one),
                        nodes.select(no, one, x),
                        nodes.select(test, x, x),
                        nodes.cast(Type.DOUBLE, x)))
                .containsOnly(x);
    }

    @Test
    void refusesOperandsOfTheWrongTypes() {
        assertThatIllegalStateException()
                .isThrownBy(() -> nodes.apply(Op.ADD, x, nodes.constant(1f)))
                .withMessage("ADD of [DOUBLE, FLOAT]");
        assertThatIllegalStateException().isThrownBy(() -> nodes.select(x, x, x));
        assertThatIllegalStateException()
                .isThrownBy(() -> nodes.apply(Op.SHIFT_LEFT, nodes.constant(1L), nodes.constant(1L)));
    }

    @Test
    void buildKeepsOnlyWhatTheResultAndItsChecksNeed() {
        nodes.apply(Op.SIN, x);
        int failed = nodes.apply(Op.NOT_EQUAL, x, x);
        int result = nodes.apply(Op.ABS, x);

        Expression built = nodes.build(
                result, List.of(new Check(failed, details -> new ArithmeticException(), List.of(result), List.of())));

        assertThat(built.nodes())
                .containsExactly(
                        new Node.Input(Type.DOUBLE, 0),
                        new Node.Apply(Op.NOT_EQUAL, Type.BOOLEAN, List.of(0, 0)),
                        new Node.Apply(Op.ABS, Type.DOUBLE, List.of(0)));
        assertThat(built.result()).isEqualTo(2);
        assertThat(built.checks().get(0).failed()).isOne();
        assertThat(built.checks().get(0).details()).containsExactly(2);
    }

    @Test
    void eachInlinedExpressionKeepsItsOwnCaptures() {
        int value = nodes.position();
        for (Expression step : List.of(lookUpAndAdd(new int[] {2, 0}, 1), lookUpAndAdd(new int[] {10, 20}, 300))) {
            value = nodes.inline(step, List.of(value))[step.result()];
        }
        Expression both = nodes.build(value, List.of());
        Interpreter interpreter = new Interpreter(both.nodes(), both.captures());

        interpreter.run(1);

        assertThat(interpreter.value(both.result())).isEqualTo(320);
    }

    private static Expression lookUpAndAdd(int[] table, int addend) {
        Nodes own = new Nodes();
        int entry = own.lookup(own.table(new Table(Element.INT, table)), own.input(Type.INT, 0));
        return own.build(own.apply(Op.ADD, entry, own.argument(Type.INT, addend)), List.of());
    }
}
