package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.EvenBinning;
import io.gpuflux.scheduler.internal.bins.EvenEdges;
import io.gpuflux.scheduler.internal.bins.ExponentialBinning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.math.PortableMath;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the forms of loops to the same bits, on the code that has rare arms: portable math and binning. */
class FormsTest {
    private static final double[] UNUSUAL = {
        Double.NaN, 0.0, -0.0, -1, Double.POSITIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE, 1e22, 710, -745
    };

    private final Random random = new Random(11);

    @ParameterizedTest
    @EnumSource
    void everyFunctionMatchesTheInterpreter(LoopForm form) {
        JvmRunner runner = new JvmRunner(new JvmCompiler(form));
        for (Op op : Stream.of(Op.values()).filter(Op::isTranscendental).toList()) {
            for (List<Type> signature : RandomExpressions.signatures(op)) {
                Nodes nodes = new Nodes();
                int[] operands = new int[signature.size()];
                Arrays.setAll(operands, column -> nodes.input(signature.get(column), column));
                List<Element> inputs = signature.stream().map(Element::of).toList();
                Stage map = new Stage.Map(PortableMath.expand(nodes.build(nodes.apply(op, operands), List.of())));
                Object[][] columns = inputs.stream()
                        .map(element -> new Object[] {RandomExpressions.array(random, element, 530)})
                        .toArray(Object[][]::new);

                Oracle.check(runner, Fusion.fuse(inputs, List.of(map)), Batches.ofArrays(columns, 1, false));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLoneUnusualValueIsRightAtAnyPlaceInABlock(LoopForm form) {
        JvmRunner runner = new JvmRunner(new JvmCompiler(form));
        Plan plan = fuse(score(), new Stage.Bin(List.of(new EvenBinning(new EvenEdges(0, 1, 256)))));
        int length = Block.MOST_ROWS + 21;
        for (int place : new int[] {0, 1, 7, 8, 15, 16, 255, Block.MOST_ROWS - 1, Block.MOST_ROWS, length - 1}) {
            double[] values = random.doubles(length, 1, 100).toArray();
            values[place] = UNUSUAL[place % UNUSUAL.length];
            Oracle.check(runner, plan, Oracle.batchOf((Object) values));
        }
    }

    @ParameterizedTest
    @EnumSource
    void largeBatchesAreCountedRightWithAndWithoutUnusualValues(LoopForm form) {
        JvmRunner runner = new JvmRunner(new JvmCompiler(form));
        Plan plan = fuse(new Stage.Bin(List.of(ExponentialBinning.of(3, 0))));
        double[] values = random.doubles(8 * Block.MOST_ROWS + 5, 1, 100).toArray();
        assertThat(Oracle.check(runner, plan, Oracle.batchOf((Object) values)).output(0))
                .isInstanceOf(Output.Counted.class);

        System.arraycopy(UNUSUAL, 0, values, 600, 5);
        values[2000] = 1e-9;
        values[3000] = -1e9;
        assertThat(Oracle.check(runner, plan, Oracle.batchOf((Object) values)).output(0))
                .isInstanceOf(Output.Counted.class);
    }

    /** A rare arm makes a function many times longer than it is in a usual row. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyFunctionsAreCutIntoLoopsThatCanBeWritten(boolean conditional) {
        Nodes nodes = new Nodes();
        int x = nodes.input(Type.DOUBLE, 0);
        int value = x;
        for (int call = 0; call < (conditional ? 20 : 100); call++) {
            int sine = nodes.apply(Op.SIN, value);
            value = conditional ? nodes.select(nodes.apply(Op.LESS, nodes.constant(call - 9.0), x), sine, value) : sine;
        }
        Plan plan = fuse(new Stage.Map(PortableMath.expand(nodes.build(value, List.of()))));

        Oracle.check(new JvmRunner(new JvmCompiler()), plan, Oracle.batchOf((Object) UNUSUAL));
    }

    @ParameterizedTest
    @EnumSource
    void theMostChannelsAreCountedBehindAFilter(LoopForm form) {
        int channels = 16;
        Nodes nodes = new Nodes();
        int positive = nodes.apply(Op.LESS, nodes.constant(0.0), nodes.input(Type.DOUBLE, 0));
        List<Binning> binnings = IntStream.range(0, channels)
                .<Binning>mapToObj(channel -> new EvenBinning(new EvenEdges(-4, channel + 1, 32)))
                .toList();
        Plan plan = Fusion.fuse(
                Collections.nCopies(channels, Element.DOUBLE),
                List.of(new Stage.Filter(nodes.build(positive, List.of())), new Stage.Bin(binnings)));
        Object[][] columns = new Object[channels][];
        Arrays.setAll(columns, channel -> new Object[] {RandomExpressions.array(random, Element.DOUBLE, 530)});

        assertThat(Oracle.check(new JvmRunner(new JvmCompiler(form)), plan, Batches.ofArrays(columns, 1, true))
                        .output(channels - 1))
                .isInstanceOf(Output.Counted.class);
    }

    /** The runs go on for long enough to be interpreted, compiled by C1 and by C2, and to change form in a race. */
    @Test
    void neitherTheFormNorTheJitsTierChangesABitOfTheSum() {
        Plan plan = fuse(score(), new Stage.Bin(List.of(new EvenBinning(new EvenEdges(0, 1, 256)))));
        double[] values = random.doubles(20_000, 0, 100).toArray();
        System.arraycopy(UNUSUAL, 0, values, 9000, UNUSUAL.length);
        Batch batch = Batches.bound(plan, Oracle.batchOf((Object) values));
        List<JvmCompiler> compilers = new ArrayList<>(List.of(new JvmCompiler()));
        Stream.of(LoopForm.values()).map(JvmCompiler::new).forEach(compilers::add);
        Tally first = tally(new JvmRunner(compilers.get(0)), plan, batch);
        for (JvmCompiler compiler : compilers) {
            JvmRunner runner = new JvmRunner(compiler);
            for (int run = 0; run < 150; run++) {
                Tally next = tally(runner, plan, batch);
                assertThat(List.of(next.sum(), next.min(), next.max()))
                        .isEqualTo(List.of(first.sum(), first.min(), first.max()));
                assertThat(next.counts()).isEqualTo(first.counts());
            }
        }
    }

    private static Tally tally(JvmRunner runner, Plan plan, Batch batch) {
        return ((Output.Counted) runner.run(plan, batch).output(0)).tally();
    }

    private static Plan fuse(Stage... stages) {
        return Fusion.fuse(List.of(Element.DOUBLE), List.of(stages));
    }

    private static Stage score() {
        Nodes nodes = new Nodes();
        int one = nodes.constant(1.0);
        int log = nodes.apply(Op.LOG, nodes.input(Type.DOUBLE, 0));
        int odds = nodes.apply(Op.EXP, nodes.apply(Op.SUBTRACT, nodes.constant(3.0), log));
        return new Stage.Map(PortableMath.expand(
                nodes.build(nodes.apply(Op.DIVIDE, one, nodes.apply(Op.ADD, one, odds)), List.of())));
    }
}
