package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(LoopForm.class)
class LoopTest {
    private final JvmRunner runner;
    private final Random random = new Random(7);

    LoopTest(LoopForm form) {
        runner = new JvmRunner(new JvmCompiler(form));
    }

    @ParameterizedTest
    @EnumSource
    void everyFormOfAnOperationMatchesTheInterpreter(Op op) {
        for (List<Type> signature : RandomExpressions.signatures(op)) {
            List<Element> inputs = signature.stream().map(Element::of).toList();
            Nodes nodes = new Nodes();
            int[] operands = IntStream.range(0, inputs.size())
                    .map(column -> signature.get(column) == Type.BOOLEAN
                            ? nodes.apply(Op.LESS, nodes.input(Type.INT, column), nodes.constant(0))
                            : nodes.input(signature.get(column), column))
                    .toArray();
            List<Integer> results = op == Op.CAST
                    ? RandomExpressions.NUMBERS.stream()
                            .map(to -> nodes.cast(to, operands[0]))
                            .toList()
                    : new ArrayList<>(List.of(nodes.apply(op, operands)));
            if (nodes.type(results.get(0)) == Type.BOOLEAN) {
                results.add(nodes.apply(Op.NOT, results.get(0)));
            }
            for (int made : results) {
                int result = nodes.type(made) == Type.BOOLEAN
                        ? nodes.select(made, nodes.constant(1), nodes.constant(0))
                        : made;
                Plan plan = Fusion.fuse(inputs, List.of(new Stage.Map(nodes.build(result, List.of()))));
                Oracle.check(runner, plan, Batches.ofItems(columns(inputs, 1000), 1000, false));
            }
        }
    }

    @Test
    void randomChainsMatchTheInterpreter() {
        Set<Class<?>> outcomes = new HashSet<>();
        for (int trial = 0; trial < 250; trial++) {
            List<Element> inputs = random.ints(1 + random.nextInt(4), 0, Element.values().length)
                    .mapToObj(i -> Element.values()[i])
                    .toList();
            Plan plan = chain(inputs, 1 + random.nextInt(30), random.nextBoolean(), random.nextBoolean());
            Result result = Oracle.check(runner, plan, batch(inputs));
            outcomes.add(
                    result instanceof Result.Flagged
                            ? result.getClass()
                            : result.output(0).getClass());
        }
        assertThat(outcomes)
                .containsExactlyInAnyOrder(
                        Result.Flagged.class, Output.Arrays.class, Output.Counted.class, Output.Bucketed.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 200, 300, 450, 2000})
    void longBodiesMatchTheInterpreter(int operations) {
        List<Element> inputs = List.of(Element.FLOAT, Element.SHORT);
        for (int form = 0; form < 4; form++) {
            Plan plan = chain(inputs, operations, form % 2 == 0, form < 2);
            for (boolean oneHistogram : new boolean[] {true, false}) {
                Oracle.check(runner, plan, Batches.ofArrays(columns(inputs, 30, 0, 9), 3, oneHistogram));
            }
        }
    }

    @Test
    void roundsThatDifferOnlyInConstantsMatchTheInterpreter() {
        Nodes nodes = new Nodes();
        int x = nodes.input(Type.FLOAT, 0);
        int hash = nodes.input(Type.LONG, 1);
        for (int round = 0; round < 60; round++) {
            int shifted = nodes.apply(Op.SHIFT_RIGHT_UNSIGNED, hash, nodes.constant(round + 1));
            hash = nodes.apply(Op.MULTIPLY, nodes.apply(Op.XOR, hash, shifted), nodes.constant(random.nextLong() | 1));
            int low = nodes.apply(Op.LESS, x, nodes.constant((float) random.nextGaussian()));
            hash = nodes.select(low, hash, nodes.apply(Op.ADD, hash, nodes.constant(random.nextLong())));
        }
        List<Element> inputs = List.of(Element.FLOAT, Element.LONG);
        Plan plan = Fusion.fuse(inputs, List.of(new Stage.Map(nodes.build(hash, List.of()))));

        Oracle.check(runner, plan, Batches.ofItems(columns(inputs, 1000), 1000, false));
    }

    @Test
    void aBodyWithMoreConstantsThanAClassCanHoldRuns() {
        Nodes nodes = new Nodes();
        int sum = nodes.input(Type.LONG, 0);
        for (long term = 1; term <= 40_000; term++) {
            sum = nodes.apply(Op.ADD, sum, nodes.constant(term));
        }
        Plan plan = Fusion.fuse(List.of(Element.LONG), List.of(new Stage.Map(nodes.build(sum, List.of()))));

        Result result = runner.run(plan, Oracle.batchOf((Object) new long[] {0, 5}));

        assertThat(Batches.arrays(result).get(0)).isEqualTo(new long[] {800_020_000, 800_020_005});
    }

    @Test
    void aStepThatOutgrowsAMethodIsCutAgain() {
        Nodes nodes = new Nodes();
        int x = nodes.input(Type.LONG, 0);
        List<Integer> quotients = new ArrayList<>(List.of(x));
        for (int i = 0; i < 1500; i++) {
            quotients.add(nodes.apply(Op.DIVIDE, quotients.get(i), i % 2 == 0 ? nodes.constant(-1L) : x));
        }
        int sum = quotients.stream().reduce(x, (a, b) -> nodes.apply(Op.ADD, a, b));
        Plan plan = Fusion.fuse(List.of(Element.LONG), List.of(new Stage.Map(nodes.build(sum, List.of()))));

        Oracle.check(runner, plan, Oracle.batchOf((Object) new long[] {0, 1, -1, 7, Long.MIN_VALUE}));
    }

    @Test
    void slicesFillOneSharedArray() {
        Nodes nodes = new Nodes();
        Expression indexed = nodes.build(nodes.apply(Op.ADD, nodes.input(Type.INT, 0), nodes.position()), List.of());
        Plan plan = Fusion.fuse(List.of(Element.INT), List.of(new Stage.Map(indexed)));
        Object[][] columns = {{new int[] {10, 20, 30, 40, 50}}};
        Batch.SlicedArray shared = new Batch.SlicedArray();

        Result tail = runner.run(plan, Batches.ofSlice(columns, 2, 3, false, shared));
        Result head = runner.run(plan, Batches.ofSlice(columns, 0, 2, false, shared));

        assertThat(Batches.arrays(head).get(0))
                .isSameAs(Batches.arrays(tail).get(0))
                .isEqualTo(new int[] {10, 21, 32, 43, 54});
    }

    private Plan chain(List<Element> inputs, int operations, boolean filters, boolean bins) {
        List<Stage> stages = new ArrayList<>();
        List<Element> columns = inputs;
        if (filters) {
            stages.add(new Stage.Filter(expression(columns, Type.BOOLEAN, operations, false)));
        }
        if (!bins || operations > 20) {
            Type type = RandomExpressions.NUMBERS.get(random.nextInt(4));
            stages.add(new Stage.Map(expression(columns, type, operations, !filters)));
            columns = List.of(Element.of(type));
        }
        if (bins) {
            stages.add(new Stage.Bin(Collections.<Binning>nCopies(columns.size(), new UnitBins(5))));
        }
        return Fusion.fuse(inputs, stages);
    }

    private Expression expression(List<Element> inputs, Type type, int operations, boolean indexed) {
        return new RandomExpressions(random, inputs, indexed).build(type, operations, random.nextInt(3) == 0);
    }

    private Batch batch(List<Element> inputs) {
        boolean one = random.nextInt(4) > 0;
        return switch (random.nextInt(8)) {
            case 0 -> Batches.ofItems(columns(inputs, 50), 33, one);
            case 1, 2 -> Batches.ofSlice(columns(inputs, 300), 11, 270, one, new Batch.SlicedArray());
            case 3 -> Batches.ofArrays(columns(inputs, 4), 0, one);
            case 4 -> Batches.ofArrays(columns(inputs, 128), 1, one);
            case 5 -> Batches.ofArrays(columns(inputs, 0, 700, 0, 324, 3, 0), 6, one);
            default -> Batches.ofArrays(columns(inputs, 16, 0, 1, 37, 99), 4, one);
        };
    }

    private Object[][] columns(List<Element> inputs, int... lengths) {
        return inputs.stream()
                .map(element -> IntStream.of(lengths)
                        .mapToObj(length -> RandomExpressions.array(random, element, length))
                        .toArray())
                .toArray(Object[][]::new);
    }
}
