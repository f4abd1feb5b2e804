package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.RefusalTest.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Expression;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Captured arrays of objects and of arrays, at any length. */
class NestedArraysTest {
    record Band(double gain, int order) {}

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20, 40, 0})
    void aGuardedReadWorksAtAnyLength(int count) {
        Band[] bands = bands(count);
        doubles(x -> bands.length == 0 ? x : x * bands[0].gain());
        doubles(x -> count == 0 ? x : x * bands[count - 1].gain());
        doubles(x -> {
            for (int k = 0; k < 32; k++) {
                if (k < bands.length) {
                    x += bands[k].gain();
                }
            }
            return x;
        });
        agrees((Oracle.Indexed) (x, i) -> bands.length <= 16 && i < bands.length ? bands[i].gain() : x);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20, 40, 0})
    void aReadPastTheEndThrowsWhereJavaDoes(int count) {
        Band[] bands = bands(count);
        Band[] others = bands(30);
        Oracle.Doubles always = x -> x * bands[25].gain();
        agrees(always);
        doubles(x -> x > 1 ? always.apply(x) : x);
        doubles(x -> (x > 1 ? bands : others)[25].gain() + (x < 3 ? others : bands)[25].gain());
        agrees((Oracle.Filter) x -> x > bands[25].gain());
    }

    @Test
    void aMissingEntryIsNotANullOne() {
        for (Double[] caps : new Double[][] {{1.0, null}, {1.0}, {1.0, 2.0}, {}, {1.0, null}}) {
            doubles(x -> caps[1] == null ? x : Math.min(x, caps[1]));
        }
    }

    @Test
    void everyRowOfAMatrixMayEndALoop() {
        Expression first = agrees(weighted(matrix(64, 8, 1)));
        assertThat(agrees(weighted(matrix(64, 8, 2))).nodes()).isSameAs(first.nodes());
        double[][] ragged = matrix(64, 8, 3);
        ragged[60] = new double[] {1, 2, 3};
        agrees(weighted(ragged));
    }

    @Test
    void everyEntryOrItsFieldMayEndALoop() {
        for (int last : new int[] {3, 5}) {
            int[] orders = IntStream.range(0, 150).map(k -> k == 149 ? last : 3).toArray();
            Band[] bands =
                    IntStream.of(orders).mapToObj(order -> new Band(1, order)).toArray(Band[]::new);
            Oracle.Doubles[] steps =
                    IntStream.of(orders).mapToObj(NestedArraysTest::counting).toArray(Oracle.Doubles[]::new);
            doubles(x -> {
                for (int k = 0; k < orders.length; k++) {
                    x = count(x, orders[k]);
                    x = count(x, bands[k].order());
                    x = steps[k].apply(x);
                }
                return x;
            });
        }
    }

    @Test
    void aFewTripCountsLeaveTheRestOfTheirArrayAsData() {
        Expression first = agrees(configured(2, 3, 10));
        assertThat(agrees(configured(2, 3, 11)).nodes()).isSameAs(first.nodes());
    }

    @Test
    void aKernelTakesOnlySoManyTables() {
        assertThat(agrees(weighted(matrix(96, 2, 1))).captures().tables()).hasSize(96);
        assertThat(refusal(weighted(matrix(97, 2, 1))))
                .contains("NestedArraysTest.java:", "reads 97 arrays", "at most 96", "Flatten them into one array");
    }

    @Test
    void aFlatTableIsReadWithACounterThatStartsFromAConstant() {
        double[] t = matrix(1, 16, 1)[0];
        agrees((Oracle.Indexed) (x, i) -> {
            double sum = 0;
            for (int k = 0; k < 4; k++) {
                sum = sum * x + t[4 * i + k];
            }
            return sum;
        });
        assertThat(refusal(x -> {
                    int i = (int) x;
                    for (int k = 4 * i; k < 4 * i + 4; k++) {
                        x += t[k];
                    }
                    return x;
                }))
                .contains("trip count is not known", "Count from");
    }

    private static Band[] bands(int count) {
        return IntStream.range(0, count).mapToObj(k -> new Band(k + 2, k)).toArray(Band[]::new);
    }

    private static double[][] matrix(int rows, int columns, long seed) {
        Random random = new Random(seed);
        return Stream.generate(() -> random.doubles(columns).toArray())
                .limit(rows)
                .toArray(double[][]::new);
    }

    private static Oracle.Doubles weighted(double[][] weights) {
        return x -> {
            double sum = 0;
            for (double[] row : weights) {
                for (double weight : row) {
                    sum += weight * x;
                }
            }
            return sum;
        };
    }

    private static Oracle.Doubles configured(int... settings) {
        return x -> count(count(x, settings[0]), settings[1]) * settings[2];
    }

    private static Oracle.Doubles counting(int times) {
        return x -> count(x, times);
    }

    private static double count(double x, int times) {
        for (int i = 0; i < times; i++) {
            x++;
        }
        return x;
    }
}
