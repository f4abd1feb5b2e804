package io.gpuflux.scheduler.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.SearchBinning;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FusionTest {
    private static final Stage SPMV = new Stage.Spmv(new Csr(3, new int[] {0, 1, 1}, new int[] {0}, new double[] {1}));

    @Test
    void aRunOfMapsAndFiltersIsOneBody() {
        Plan plan = fuse(add(1), below(10), add(100), below(105));

        assertThat(plan.bodies()).hasSize(1);
        assertThat(plan.canFail()).isFalse();
        assertThat(evaluate(plan, 3, ((Terminal.Survivors) plan.terminals().get(0)).value()))
                .isEqualTo(104);
        assertThat(Stream.of(3, 4, 9)
                        .map(x -> evaluate(plan, x, plan.terminals().get(0).mask())))
                .containsExactly(1L, 0L, 0L);
    }

    @Test
    void capturedValuesAreNoPartOfTheCode() {
        assertThat(fuse(add(1), add(1)).code())
                .isEqualTo(fuse(add(2), add(3)).code())
                .isNotEqualTo(fuse(add(2)).code());
    }

    @Test
    void aCheckCountsOnlyForRowsThatEarlierFiltersKept() {
        Plan filteredFirst = fuse(below(0), reciprocal());
        Plan filteredAfter = fuse(reciprocal(), below(-5));

        assertThat(evaluate(filteredFirst, 0, filteredFirst.last().failed())).isZero();
        assertThat(evaluate(filteredAfter, 0, filteredAfter.last().failed())).isOne();
        assertThat(evaluate(filteredAfter, 1, filteredAfter.last().failed())).isZero();
    }

    @Test
    void aCheckOutlivesAValueThatNothingUses() {
        Plan plan = fuse(reciprocal(), new Stage.Map(function((nodes, x) -> nodes.constant(1.0))));

        assertThat(evaluate(plan, 0, plan.last().failed())).isOne();
        assertThat(plan.last().vectorElement()).isEqualTo(Element.DOUBLE);
    }

    @Test
    void eachMatrixStartsABodyWithItsOwnChecks() {
        Plan plan = fuse(reciprocal(), new Stage.Map(function((nodes, x) -> nodes.cast(Type.FLOAT, x))), SPMV);

        assertThat(plan.bodies()).hasSize(2);
        assertThat(plan.canFail()).isTrue();
        assertThat(plan.last().failed()).isEqualTo(Node.NONE);
        assertThat(plan.last().nodes()).containsExactly(new Node.Input(Type.FLOAT, 0));
        assertThat(plan.outputLength(3)).isEqualTo(2);
        assertThat(plan.grain().widest()).isEqualTo(3);
    }

    @Test
    void aFilterBeforeAHistogramBecomesTheCodeForDropped() {
        Plan plan = fuse(below(5), new Stage.Bin(List.of(SearchBinning.halfOpen(new double[] {0, 2, 10}))));
        int summand = histogram(plan).summand();

        assertThat(plan.terminals()).singleElement().isInstanceOf(Terminal.Histogram.class);
        assertThat(Stream.of(-1, 1, 4, 5)
                        .map(x -> (int) evaluate(plan, x, histogram(plan).code())))
                .containsExactly(Binning.UNDERFLOW, Binning.FIRST_BUCKET, Binning.FIRST_BUCKET + 1, Binning.DROPPED);
        assertThat(Double.longBitsToDouble(evaluate(plan, 4, summand))).isEqualTo(4);
        assertThat(Double.longBitsToDouble(evaluate(plan, 5, summand))).isNaN();
    }

    @Test
    void unsignedBytesAreMaskedBeforeTheyAreCounted() {
        Plan plan = Fusion.fuse(
                List.of(Element.BYTE),
                List.of(new Stage.Bin(List.of(SearchBinning.halfOpen(new double[] {0, 128, 256})), Byte.SIZE)));

        assertThat(evaluate(plan, -1, histogram(plan).code())).isEqualTo(Binning.FIRST_BUCKET + 1);
    }

    private static Terminal.Histogram histogram(Plan plan) {
        return (Terminal.Histogram) plan.terminals().get(0);
    }

    private static Plan fuse(Stage... stages) {
        return Fusion.fuse(List.of(Element.INT), List.of(stages));
    }

    private static long evaluate(Plan plan, int x, int node) {
        Interpreter interpreter = new Interpreter(plan.last().nodes(), plan.captures());
        interpreter.run(0, x);
        return interpreter.value(node);
    }

    private static Stage add(int addend) {
        return new Stage.Map(function((nodes, x) -> nodes.apply(Op.ADD, x, nodes.argument(Type.INT, addend))));
    }

    private static Stage below(int limit) {
        return new Stage.Filter(function((nodes, x) -> nodes.apply(Op.LESS, x, nodes.argument(Type.INT, limit))));
    }

    private static Stage reciprocal() {
        Nodes nodes = new Nodes();
        int x = nodes.input(Type.INT, 0);
        Check check = new Check(
                nodes.apply(Op.EQUAL, x, nodes.constant(0)),
                details -> new ArithmeticException(),
                List.of(),
                List.of());
        return new Stage.Map(nodes.build(nodes.apply(Op.DIVIDE, nodes.constant(1), x), List.of(check)));
    }

    private static Expression function(BiFunction<Nodes, Integer, Integer> body) {
        Nodes nodes = new Nodes();
        return nodes.build(body.apply(nodes, nodes.input(Type.INT, 0)), List.of());
    }
}
