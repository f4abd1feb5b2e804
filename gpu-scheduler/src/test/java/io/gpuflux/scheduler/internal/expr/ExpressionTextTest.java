package io.gpuflux.scheduler.internal.expr;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ExpressionTextTest {
    private final Nodes nodes = new Nodes();
    private final int x = nodes.input(Type.INT, 0);

    @Test
    void writesJavasNotationWithCapturedValuesFilledIn() {
        int widened = nodes.cast(Type.LONG, nodes.apply(Op.ADD, x, nodes.position()));
        int entry = nodes.lookup(
                nodes.table(new Table(Element.FLOAT, new float[4])), nodes.apply(Op.AND, x, nodes.constant(3)));
        int small = nodes.apply(Op.LESS, widened, nodes.argument(Type.LONG, 9));

        assertThat(text(
                        nodes.select(
                                nodes.apply(Op.NOT, small),
                                nodes.apply(Op.MAX, entry, nodes.constant(-0f)),
                                nodes.constant(1.5f)),
                        List.of()))
                .isEqualTo("y = !((long) (x + i) < 9L) ? max(table0[x & 3], -0.0f) : 1.5f\n");
    }

    @Test
    void namesSharedPartsAndListsChecks() {
        int next = nodes.apply(Op.ADD, x, nodes.constant(1));
        Check check = new Check(
                nodes.apply(Op.EQUAL, next, nodes.constant(0)),
                details -> new ArithmeticException(),
                List.of(),
                List.of());

        assertThat(text(nodes.apply(Op.DIVIDE, x, next), List.of(check)))
                .isEqualTo("t0 = x + 1\nthrow if t0 == 0\ny = x / t0\n");
    }

    @Test
    void staysLinearWhereATreeWouldDouble() {
        int value = x;
        for (int i = 0; i < 100; i++) {
            value = nodes.apply(Op.MULTIPLY, value, value);
        }

        assertThat(text(value, List.of())).hasLineCount(100).endsWith("y = t98 * t98\n");
    }

    @Test
    void breaksLongChainsIntoLines() {
        int value = x;
        for (int i = 0; i < 1000; i++) {
            value = nodes.apply(Op.ADD, value, nodes.constant(i));
        }

        assertThat(text(value, List.of()).lines()).hasSizeGreaterThan(50).allMatch(line -> line.length() < 120);
    }

    private String text(int result, List<Check> checks) {
        return ExpressionText.of(nodes.build(result, checks), List.of("x"), "y = ");
    }
}
