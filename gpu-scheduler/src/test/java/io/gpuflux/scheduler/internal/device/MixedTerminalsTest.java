package io.gpuflux.scheduler.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.SearchBinning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Plans;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One kernel that ends in terminals of every kind, with masks and element sizes of their own. */
class MixedTerminalsTest {
    private static final double[] COARSE = {-20, 0, 20};
    private static final double[] FINE =
            IntStream.rangeClosed(-10, 10).asDoubleStream().toArray();
    private static final List<Binning> BINNINGS = List.of(SearchBinning.halfOpen(COARSE), SearchBinning.halfOpen(FINE));
    private static final int LENGTH = 101;

    private static final Device.Watch UNWATCHED = new Device.Watch() {
        @Override
        public void started() {}

        @Override
        public boolean answered() {
            return true;
        }
    };

    @ParameterizedTest
    @CsvSource({"CPU, false", "GPU, false", "CPU, true"})
    void eachTerminalGetsItsOwnRowsAsCountsAndAsBuckets(Shape shape, boolean afterMatrix) {
        Plan plan = plan(afterMatrix, 3, 2);
        // The same code with other captured values: a scale, and a table's entry.
        Captures captures = plan(afterMatrix, 5, 7).captures();
        Random random = new Random(1);
        double[][] arrays = new double[3][];
        Arrays.setAll(
                arrays,
                i -> random.ints(afterMatrix ? LENGTH : LENGTH + i, -30, 30)
                        .asDoubleStream()
                        .toArray());
        double[] all = Arrays.stream(arrays).flatMapToDouble(Arrays::stream).toArray();

        try (Rig rig = new Rig(Rig.device().transfer());
                Device.Runner runner = new OpenClDevice(rig.context, Rig.device(), 1 << 24, rig.meters).newRunner()) {
            for (boolean aggregable : new boolean[] {true, false}) {
                Batch batch = Batches.ofArrays(new Object[][] {arrays}, arrays.length, aggregable)
                        .with(captures);

                Result result = runner.run(plan, Tuning.defaults().withShape(shape), batch, UNWATCHED);

                for (int piece = 0; piece < arrays.length; piece++) {
                    double[] x = arrays[piece];
                    assertThat((int[]) array(result, 0, piece))
                            .containsExactly(Arrays.stream(x)
                                    .filter(v -> v > 0)
                                    .mapToInt(v -> (int) v)
                                    .toArray());
                    assertThat((double[]) array(result, 2, piece))
                            .containsExactly(IntStream.range(0, x.length)
                                    .mapToDouble(i -> x[i] * 5 + 7 + i)
                                    .toArray());
                    assertThat((double[]) array(result, 4, piece))
                            .containsExactly(Arrays.stream(x).filter(v -> v < 5).toArray());
                }
                assertThat(List.of(result.output(1), result.output(3)))
                        .hasOnlyElementsOfType(aggregable ? Output.Counted.class : Output.Bucketed.class);
                assertHistogram(
                        result.output(1),
                        COARSE,
                        Arrays.stream(all).filter(v -> v < 5).toArray());
                assertHistogram(result.output(3), FINE, all);
            }
            arrays[1][50] = 1000;
            Batch failing = Batches.ofArrays(new Object[][] {arrays}, arrays.length, true)
                    .with(captures);
            assertThat(runner.run(plan, Tuning.defaults().withShape(shape), failing, UNWATCHED))
                    .isInstanceOf(Result.Flagged.class);
            assertThat(rig.meters.kernelLaunches).hasValue(afterMatrix ? 6 : 3);
        }
    }

    private static Object array(Result result, int terminal, int piece) {
        return ((Output.Arrays) result.output(terminal)).arrays().get(piece);
    }

    private static void assertHistogram(Output output, double[] edges, double[] samples) {
        int[] expected = new int[edges.length - 1];
        Arrays.setAll(expected, i -> (int) Arrays.stream(samples)
                .filter(v -> v >= edges[i] && v < edges[i + 1])
                .count());
        int[] byCode = new int[Binning.FIRST_BUCKET + expected.length];
        double sum;
        if (output instanceof Output.Counted counted) {
            Tally tally = counted.tally();
            System.arraycopy(tally.special(), 0, byCode, 0, Binning.FIRST_BUCKET);
            System.arraycopy(tally.counts(), 0, byCode, tally.firstCode(), tally.counts().length);
            sum = tally.sum();
        } else {
            Output.Bucketed buckets = (Output.Bucketed) output;
            Arrays.stream(buckets.codes()).forEach(code -> byCode[code]++);
            sum = Arrays.stream(buckets.values()).filter(Double::isFinite).sum();
        }
        assertThat(Arrays.copyOfRange(byCode, Binning.FIRST_BUCKET, byCode.length))
                .containsExactly(expected);
        assertThat(Arrays.stream(byCode).sum() - byCode[Binning.DROPPED]).isEqualTo(samples.length);
        assertThat(sum).isEqualTo(Arrays.stream(samples).sum());
    }

    private static Plan plan(boolean afterMatrix, double scale, double entry) {
        Nodes nodes = new Nodes();
        int x = nodes.input(Type.DOUBLE, 0);
        int positive = nodes.apply(Op.LESS, nodes.constant(0.0), x);
        int small = nodes.apply(Op.LESS, x, nodes.constant(5.0));
        int scaled = nodes.apply(Op.MULTIPLY, x, nodes.argument(Type.DOUBLE, Double.doubleToLongBits(scale)));
        int shift = nodes.lookup(nodes.table(new Table(Element.DOUBLE, new double[] {entry})), nodes.constant(0));
        int value = nodes.apply(Op.ADD, nodes.apply(Op.ADD, scaled, shift), nodes.cast(Type.DOUBLE, nodes.position()));
        List<Terminal> terminals = List.of(
                new Terminal.Survivors(positive, nodes.cast(Type.INT, x)),
                histogram(nodes, 0, small, x),
                new Terminal.Values(value),
                histogram(nodes, 1, Node.NONE, x),
                new Terminal.Survivors(small, x));
        int failed = nodes.apply(Op.LESS, nodes.constant(100.0), x);
        double[] ones = new double[LENGTH];
        Arrays.fill(ones, 1);
        Csr identity = new Csr(
                LENGTH,
                IntStream.rangeClosed(0, LENGTH).toArray(),
                IntStream.range(0, LENGTH).toArray(),
                ones);
        return Plans.ofDoubles(afterMatrix ? List.of(identity) : List.of(), nodes, terminals, failed, BINNINGS);
    }

    private static Terminal histogram(Nodes nodes, int slot, int mask, int sample) {
        Expression binning = BINNINGS.get(slot).code(Type.DOUBLE);
        int bucket = nodes.inline(binning, List.of(sample))[binning.result()];
        int kept = mask == Node.NONE ? nodes.constant(true) : mask;
        int code = nodes.select(kept, nodes.cast(Type.INT, bucket), nodes.constant(Binning.DROPPED));
        return new Terminal.Histogram(
                slot,
                mask,
                sample,
                nodes.cast(Type.LONG, bucket),
                code,
                nodes.select(kept, sample, nodes.constant(Double.NaN)));
    }
}
