package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProductTest {
    private final JvmRunner runner = new JvmRunner(new JvmCompiler());
    private final Random random = new Random(5);

    @Test
    void anEmptyFirstRowGivesZero() {
        Csr matrix = new Csr(4, new int[] {0, 0, 2, 3, 4}, new int[] {0, 1, 2, 1}, new double[] {5, 8, 3, 6});
        Plan plan = Fusion.fuse(List.of(Element.DOUBLE), List.of(new Stage.Spmv(matrix)));

        Result result = runner.run(plan, Oracle.batchOf((Object) new double[] {1, 2, 3, 4}));

        assertThat(Batches.arrays(result).get(0)).isEqualTo(new double[] {0, 21, 9, 12});
    }

    @ParameterizedTest
    @CsvSource({"1,1,0", "1,0,0", "0,3,0", "0,0,0", "40,7,0.9", "30,50,0.03", "60,60,0.5", "2500,3,0.5"})
    void anyNumberOfVectorsGivesThePlainLoopsBits(int rows, int columns, double density) {
        Stage spmv = new Stage.Spmv(matrix(rows, columns, density));
        for (Element element : List.of(Element.DOUBLE, Element.FLOAT)) {
            Plan plan = Fusion.fuse(List.of(element), List.of(spmv));
            for (int count : new int[] {0, 1, 3, 4, 8, 23}) {
                Result result = Oracle.check(runner, plan, Oracle.batchOf(vectors(element, count, columns)));
                assertThat(Batches.arrays(result).stream().distinct()).hasSize(count);
            }
        }
    }

    @Test
    void randomChainsOfMatricesMatchTheReference() {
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
            Object[] vectors = vectors(input, 1 + random.nextInt(20), columns);
            Oracle.check(runner, Fusion.fuse(List.of(input), stages), Oracle.batchOf(vectors));
        }
    }

    @Test
    void longVectorsShareAPassOnlyIfTheyAreReadInOrder() {
        int size = 200_000;
        int[] offsets = IntStream.rangeClosed(0, size).toArray();
        Csr diagonal = new Csr(size, offsets, IntStream.range(0, size).toArray(), new double[size]);
        Csr scattered = new Csr(size, offsets, random.ints(size, 0, size).toArray(), new double[size]);

        assertThat(Products.of(Element.DOUBLE).sharingPays(diagonal)).isTrue();
        assertThat(Products.of(Element.DOUBLE).sharingPays(scattered)).isFalse();
        assertThat(Products.of(Element.FLOAT).sharingPays(scattered)).isTrue();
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
