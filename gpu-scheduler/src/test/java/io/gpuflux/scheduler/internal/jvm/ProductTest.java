package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(LoopForm.class)
class ProductTest {
    private static final List<Element> ELEMENTS = List.of(Element.DOUBLE, Element.FLOAT);

    private final LoopForm form;
    private final JvmRunner runner;
    private final Random random = new Random(5);

    ProductTest(LoopForm form) {
        this.form = form;
        runner = new JvmRunner(new JvmCompiler(form));
    }

    @Test
    void anEmptyFirstRowGivesZero() {
        Csr matrix = new Csr(4, new int[] {0, 0, 2, 3, 4}, new int[] {0, 1, 2, 1}, new double[] {5, 8, 3, 6});
        Plan plan = Fusion.fuse(List.of(Element.DOUBLE), List.of(new Stage.Spmv(matrix)));

        Result result = runner.run(plan, Oracle.batchOf((Object) new double[] {1, 2, 3, 4}));

        assertThat(Batches.arrays(result).get(0)).isEqualTo(new double[] {0, 21, 9, 12});
    }

    @ParameterizedTest
    @CsvSource({"1,1,0", "1,0,0", "0,3,0", "0,0,0", "40,7,0.9", "30,50,0.03", "60,60,0.5", "2500,3,0.5", "20,24,1"})
    void anyNumberOfVectorsGivesThePlainLoopsBits(int rows, int columns, double density) {
        Stage spmv = new Stage.Spmv(matrix(rows, columns, density));
        for (Element element : ELEMENTS) {
            Plan plan = Fusion.fuse(List.of(element), List.of(spmv));
            for (int count : new int[] {0, 1, 3, 4, 8, 16, 29}) {
                Result result = Oracle.check(runner, plan, Oracle.batchOf(vectors(element, count, columns)));
                assertThat(Batches.arrays(result).stream().distinct()).hasSize(count);
            }
        }
    }

    @Test
    void denseRowsMayStartAnywhereAndBeEmpty() {
        for (int longest : new int[] {6, 70}) {
            Csr matrix = runs(60, 80, row -> row % 9 == 0 || row == 59 ? 0 : random.nextInt(longest));
            assertThat(matrix.hasDenseRows()).isTrue();
            for (Element element : ELEMENTS) {
                check(matrix, element, 29);
            }
        }
        assertThat(new Csr(3, new int[] {0, 2}, new int[] {0, 2}, new double[2]).hasDenseRows())
                .isFalse();
    }

    @Test
    void matricesOfOtherShapesAndMoreVectorsThanAPassHoldsShareOneRunner() {
        for (int count : new int[] {17, 300, 40, 129}) {
            check(matrix(24, 130 + random.nextInt(40), 0.9), Element.DOUBLE, count);
        }
    }

    /** The matrix takes several laps, and has a row longer than one, and a run of empty rows longer than one. */
    @Test
    void formsThatTakeTurnsLeaveNoRowOut() {
        Csr matrix = runs(20_500, 20_000, row -> row == 7 ? 20_000 : row < 3_000 ? 120 : 0);
        Object[] xs = vectors(Element.DOUBLE, 24, matrix.columns());
        Object[] expected = new double[xs.length][matrix.rows()];
        Scratch scratch = new Scratch();
        for (int vector = 0; vector < xs.length; vector++) {
            new Products(LoopForm.SCALAR, null)
                    .multiply(
                            matrix,
                            Element.DOUBLE,
                            new Object[] {xs[vector]},
                            new Object[] {expected[vector]},
                            1,
                            scratch);
        }
        Products racing = new Products(LoopForm.SCALAR, form);
        for (int round = 0; round < 4; round++) {
            double[][] ys = new double[xs.length][matrix.rows()];
            Arrays.stream(ys).forEach(y -> Arrays.fill(y, 1));
            racing.multiply(matrix, Element.DOUBLE, xs, ys, xs.length, scratch);
            assertThat(Arrays.deepEquals(ys, expected)).as("round " + round).isTrue();
        }
    }

    @Test
    void nothingKeepsAMatrixAliveAfterItsProducts() {
        Products products = new Products(LoopForm.SCALAR, form);
        Scratch scratch = new Scratch();
        Csr matrix = matrix(20, 20, 1);
        products.multiply(matrix, Element.FLOAT, new float[16][20], new float[16][20], 16, scratch);
        WeakReference<Object> entries = new WeakReference<>(matrix.floatValues());
        matrix = null;
        System.gc();

        assertThat(entries.get()).isNull();
        Reference.reachabilityFence(List.of(products, scratch));
    }

    @ParameterizedTest
    @CsvSource({"7,5", "8,1", "3,130", "131,33"})
    void rowsThatReadTheSameColumnsShareALoopAndKeepTheirBits(int rows, int columns) {
        for (Element element : ELEMENTS) {
            check(matrix(rows, columns, 1), element, 70);
            check(matrix(rows, columns, 0.97), element, 70);
        }
    }

    /** The groups are of 352, 352 and 329 vectors, and the last is padded. */
    @ParameterizedTest
    @ValueSource(ints = {47, 48})
    void aTransposedModelReadsATableAtEachPositionAndFailsPastItsEnd(int biases) {
        Nodes nodes = new Nodes();
        int position = nodes.position();
        int outside = nodes.apply(Op.LESS_OR_EQUAL, nodes.argument(Type.INT, biases), position);
        int table = nodes.table(new Table(Element.DOUBLE, random.doubles(biases).toArray()));
        int bias = nodes.lookup(table, nodes.select(outside, nodes.constant(0), position));
        int unit = nodes.apply(Op.MAX, nodes.constant(0.0), nodes.apply(Op.ADD, nodes.input(Type.DOUBLE, 0), bias));
        Check check = new Check(outside, details -> new ArrayIndexOutOfBoundsException(), List.of(), List.of());
        Stage rectify = new Stage.Map(nodes.build(unit, List.of(check)));
        Plan plan = Fusion.fuse(
                List.of(Element.DOUBLE),
                List.of(new Stage.Spmv(matrix(48, 24, 1)), rectify, new Stage.Spmv(matrix(2, 48, 0.8)), rectify));
        assertThat(Transposed.suits(plan)).isTrue();

        Result result = Oracle.check(runner, plan, Oracle.batchOf(vectors(Element.DOUBLE, 1033, 24)));

        assertThat(result instanceof Result.Flagged).isEqualTo(biases < 48);
    }

    @Test
    void randomChainsOfMatricesMatchTheReference() {
        int transposed = 0;
        for (int trial = 0; trial < 120; trial++) {
            Element input = random.nextBoolean() ? Element.FLOAT : Element.DOUBLE;
            int columns = random.nextInt(12);
            Element element = input;
            int length = columns;
            List<Stage> stages = new ArrayList<>();
            for (int left = 1 + random.nextInt(3); left >= 0; left--) {
                if (random.nextBoolean()) {
                    Type type = random.nextBoolean() ? Type.FLOAT : Type.DOUBLE;
                    RandomExpressions map = new RandomExpressions(random, List.of(element), true);
                    stages.add(new Stage.Map(map.build(type, 6, random.nextInt(4) == 0)));
                    element = Element.of(type);
                }
                if (left > 0) {
                    Csr matrix = matrix(trial % 20 == 0 && left == 1 ? 1100 : random.nextInt(25), length, 0.5);
                    stages.add(new Stage.Spmv(matrix));
                    length = matrix.rows();
                }
            }
            if (random.nextBoolean()) {
                stages.add(new Stage.Filter(
                        new RandomExpressions(random, List.of(element), false).build(Type.BOOLEAN, 4, false)));
            }
            if (random.nextBoolean()) {
                stages.add(new Stage.Bin(List.of(new UnitBins(trial % 3 == 0 ? 100_000 : 6))));
            }
            Plan plan = Fusion.fuse(List.of(input), stages);
            boolean many = trial % 2 == 1 && Transposed.suits(plan);
            transposed += many ? 1 : 0;
            Object[] vectors = vectors(input, (many ? Transposed.FEWEST_VECTORS : 1) + random.nextInt(20), columns);
            Oracle.check(runner, plan, Oracle.batchOf(vectors));
        }
        assertThat(transposed).isGreaterThan(30);
    }

    @Test
    void longVectorsShareAPassOnlyIfTheyAreReadInOrder() {
        int size = 200_000;
        int[] offsets = IntStream.rangeClosed(0, size).toArray();
        Csr diagonal = new Csr(size, offsets, IntStream.range(0, size).toArray(), new double[size]);
        Csr scattered = new Csr(size, offsets, random.ints(size, 0, size).toArray(), new double[size]);

        assertThat(Products.sharingPays(diagonal, Element.DOUBLE)).isTrue();
        assertThat(Products.sharingPays(scattered, Element.DOUBLE)).isFalse();
        assertThat(Products.sharingPays(scattered, Element.FLOAT)).isTrue();
    }

    private void check(Csr matrix, Element element, int count) {
        Plan plan = Fusion.fuse(List.of(element), List.of(new Stage.Spmv(matrix)));
        Oracle.check(runner, plan, Oracle.batchOf(vectors(element, count, matrix.columns())));
    }

    /** Returns a matrix whose rows are each one run of columns, at a random place. */
    private Csr runs(int rows, int columns, IntUnaryOperator lengthOfRow) {
        int[] offsets = new int[rows + 1];
        IntStream.Builder indexes = IntStream.builder();
        for (int row = 0; row < rows; row++) {
            int length = lengthOfRow.applyAsInt(row);
            int start = random.nextInt(columns - length + 1);
            IntStream.range(start, start + length).forEach(indexes);
            offsets[row + 1] = offsets[row] + length;
        }
        return new Csr(
                columns,
                offsets,
                indexes.build().toArray(),
                random.doubles(offsets[rows], -1, 1).toArray());
    }

    /** Every third vector holds special values, which must not reach its neighbours. */
    private Object[] vectors(Element element, int count, int length) {
        return IntStream.range(0, count)
                .mapToObj(i -> i % 3 == 2 ? RandomExpressions.array(random, element, length) : plain(element, length))
                .toArray();
    }

    private Object plain(Element element, int length) {
        Object vector = element.newArray(length);
        for (int i = 0; i < length; i++) {
            double value = random.nextGaussian();
            element.set(vector, i, element == Element.FLOAT ? Arithmetic.bits((float) value) : Arithmetic.bits(value));
        }
        return vector;
    }

    private Csr matrix(int rows, int columns, double density) {
        int[] offsets = new int[rows + 1];
        List<Integer> indexes = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            IntStream.range(0, columns)
                    .filter(column -> random.nextDouble() < density)
                    .forEach(indexes::add);
            offsets[row + 1] = indexes.size();
        }
        double[] values = random.doubles(indexes.size(), -1, 1).toArray();
        return new Csr(columns, offsets, indexes.stream().mapToInt(i -> i).toArray(), values);
    }
}
