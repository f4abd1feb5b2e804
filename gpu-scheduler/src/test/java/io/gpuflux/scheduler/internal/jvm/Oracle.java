package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Works out a batch's result with the interpreter and a plain product, and holds a runner to it. */
final class Oracle {
    private record Row(long[] values, long[] codes, boolean kept) {}

    private final Plan plan;
    private final Batch batch;
    private final List<List<Row>> pieces = new ArrayList<>();
    private boolean failed;

    private Oracle(Plan plan, Batch batch) {
        this.plan = plan;
        this.batch = batch;
        for (int piece = 0; piece < batch.pieces(); piece++) {
            List<Row> rows = evaluate(plan.bodies().get(0), read(piece));
            for (int stage = 0; stage < plan.matrices().size(); stage++) {
                Body before = plan.bodies().get(stage);
                Type type = before.vectorElement().type();
                rows = evaluate(
                        plan.bodies().get(stage + 1), multiply(plan.matrices().get(stage), type, rows));
            }
            pieces.add(rows);
        }
    }

    /** Checks both ways to run a batch, and returns what {@link JvmRunner#run} gave. */
    static Result check(JvmRunner runner, Plan plan, Batch rows) {
        Batch batch = Batches.bound(plan, rows);
        Oracle oracle = new Oracle(plan, batch);
        Result result = runner.run(plan, batch);
        assertThat(result instanceof Result.Flagged).as("flagged").isEqualTo(oracle.failed);
        if (!oracle.failed) {
            oracle.compare(result);
        }
        oracle.compare(runner.runUnchecked(plan, batch));
        return result;
    }

    static Batch batchOf(Object... arrays) {
        return Batches.ofArrays(new Object[][] {arrays}, arrays.length, true);
    }

    private List<long[]> read(int piece) {
        return IntStream.range(0, batch.length(piece))
                .mapToObj(i -> IntStream.range(0, plan.inputs().size())
                        .mapToLong(c ->
                                plan.inputs().get(c).get(batch.columns().get(c).piece(piece), batch.offset() + i))
                        .toArray())
                .toList();
    }

    private List<Row> evaluate(Body body, List<long[]> inputs) {
        Interpreter interpreter = new Interpreter(body.nodes(), plan.captures());
        List<Row> rows = new ArrayList<>();
        for (long[] input : inputs) {
            interpreter.run(batch.offset() + rows.size(), input);
            failed |= body.failed() != Node.NONE && interpreter.value(body.failed()) != 0;
            int mask = body.terminals().get(0).mask();
            rows.add(new Row(
                    body.terminals().stream()
                            .mapToLong(terminal -> interpreter.value(value(terminal)))
                            .toArray(),
                    body.terminals().stream()
                            .mapToLong(terminal -> terminal instanceof Terminal.Histogram histogram
                                    ? interpreter.value(histogram.code())
                                    : 0)
                            .toArray(),
                    mask == Node.NONE || interpreter.value(mask) != 0));
        }
        return rows;
    }

    private static int value(Terminal terminal) {
        return terminal.roots().get(terminal.roots().size() - 1);
    }

    private static List<long[]> multiply(Csr matrix, Type type, List<Row> vector) {
        List<long[]> sums = new ArrayList<>();
        for (int row = 0; row < matrix.rows(); row++) {
            long sum = 0;
            for (int i = matrix.rowOffsets()[row]; i < matrix.rowOffsets()[row + 1]; i++) {
                double value = matrix.values()[i];
                long entry = type == Type.FLOAT ? Arithmetic.bits((float) value) : Arithmetic.bits(value);
                long x = vector.get(matrix.columnIndexes()[i]).values[0];
                long product = Arithmetic.apply(Op.MULTIPLY, type, type, entry, x, 0);
                sum = Arithmetic.apply(Op.ADD, type, type, sum, product, 0);
            }
            sums.add(new long[] {sum});
        }
        return sums;
    }

    private void compare(Result result) {
        List<Row> rows = pieces.stream().flatMap(List::stream).toList();
        if (plan.binnings().isEmpty()) {
            compareArrays(Batches.arrays(result));
        }
        for (int column = 0; column < plan.binnings().size(); column++) {
            int c = column;
            int[] codes = rows.stream().mapToInt(row -> (int) row.codes[c]).toArray();
            double[] values = rows.stream()
                    .mapToDouble(row -> Double.longBitsToDouble(row.values[c]))
                    .toArray();
            if (result.output(c) instanceof Output.Counted counted) {
                assertThat(batch.aggregable()).isTrue();
                compareTally(counted.tally(), codes, values);
            } else {
                assertThat(((Output.Bucketed) result.output(c)).codes()).isEqualTo(codes);
                assertThat(((Output.Bucketed) result.output(c)).values()).isEqualTo(values);
            }
        }
    }

    private void compareArrays(List<Object> arrays) {
        assertThat(arrays).hasSameSizeAs(pieces);
        Element element = plan.last().element(value(plan.terminals().get(0)));
        boolean filters = plan.terminals().get(0) instanceof Terminal.Survivors;
        for (int piece = 0; piece < pieces.size(); piece++) {
            List<Row> kept = pieces.get(piece).stream().filter(Row::kept).toList();
            int offset = filters ? 0 : batch.offset();
            int length = batch.itemwise()
                    ? batch.size()
                    : Array.getLength(batch.columns().get(0).piece(piece));
            Object expected = element.newArray(filters ? kept.size() : plan.outputLength(length));
            for (int i = 0; i < kept.size(); i++) {
                element.set(expected, offset + i, kept.get(i).values[0]);
            }
            assertThat(arrays.get(piece))
                    .isEqualTo(expected)
                    .isNotSameAs(batch.columns().get(0).piece(piece));
        }
    }

    private static void compareTally(Tally tally, int[] codes, double[] values) {
        Map<Integer, Integer> expected = new TreeMap<>();
        Arrays.stream(codes).forEach(code -> expected.merge(code, 1, Integer::sum));
        Map<Integer, Integer> actual = new TreeMap<>();
        IntStream.range(0, Binning.FIRST_BUCKET).forEach(code -> actual.put(code, tally.special()[code]));
        IntStream.range(0, tally.counts().length).forEach(i -> actual.put(tally.firstCode() + i, tally.counts()[i]));
        actual.values().removeIf(count -> count == 0);
        assertThat(actual).isEqualTo(expected);
        double[] finite = Arrays.stream(values).filter(Double::isFinite).toArray();
        assertThat(new double[] {tally.sum(), tally.min(), tally.max()}).isEqualTo(new double[] {
            Arrays.stream(finite).reduce(0, Double::sum),
            Arrays.stream(finite).reduce(Double.POSITIVE_INFINITY, Math::min),
            Arrays.stream(finite).reduce(Double.NEGATIVE_INFINITY, Math::max)
        });
    }
}
