package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.Oracle.longs;
import static io.gpuflux.internal.lambda.Oracle.translate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.function.DoubleMap;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CaptureTest {
    private static final double[] STATIC_TABLE = {1, 2, 4};

    private final Band band = new Band(new Range(-1, 2.5f), new long[] {5, 6});

    record Range(double low, Float high) {}

    record Band(Range range, long[] weights) {}

    enum Mode {
        ADD,
        SCALE,
        KEEP
    }

    @Test
    void newValuesGiveTheVerySameCode() {
        Expression first = agrees(scaled(2, 3L, true, 'a', new int[] {1, 2}));
        Expression second = agrees(scaled(-1, 0L, false, 'z', new int[] {7, 8, 9}));
        assertThat(second.nodes()).isSameAs(first.nodes());
    }

    @Test
    void portableMathIsExpandedOnceForAllInstancesOfALambda() {
        Expression javas = decay(1, MathLibrary.JAVA);
        Expression first = decay(2, MathLibrary.PORTABLE);
        Expression second = decay(3, MathLibrary.PORTABLE);

        assertThat(second.nodes()).isSameAs(first.nodes()).isNotEqualTo(javas.nodes());
        assertThat(second.asWritten().nodes()).isEqualTo(javas.nodes());
        assertThat(second.asWritten().captures().scalar(0)).isEqualTo(Double.doubleToLongBits(3));
    }

    private static Expression decay(double rate, MathLibrary math) {
        DoubleMap lambda = x -> Math.exp(-x * rate);
        return Lambdas.translate(lambda, List.of(Type.DOUBLE), false, Type.DOUBLE, math);
    }

    @Test
    void finalFieldsAndRecordComponentsAreArguments() {
        Expression expression =
                doubles(x -> x < band.range().low() ? band.range().high() : band.weights()[1] * STATIC_TABLE[2]);
        assertThat(expression.nodes()).contains(new Node.Argument(Type.DOUBLE, 0));
        assertThat(expression.captures().tables()).hasSize(2);
    }

    @Test
    void arraysOfEveryKindAreTables() {
        boolean[] flags = {true, false, true};
        byte[] bytes = {-1, 2, 3};
        char[] chars = {'\uffff', 'b'};
        short[] shorts = {-300, 4};
        float[] floats = {0.1f, Float.NaN};
        long[] empty = {};
        agrees((Oracle.IntToDouble) i -> flags[i] ? bytes[i] + chars[i] : shorts[i] + floats[i - 1]);
        agrees((Oracle.IntToLong) i -> i == 1 ? 0 : empty[i]);
        agrees((Oracle.Indexed) (x, i) -> x * STATIC_TABLE[i]);
    }

    @Test
    void anArrayIsReadWhenTheOperatorIsMade() {
        int[] table = {1, 2};
        Oracle.Ints lambda = i -> table[i];
        Expression before = translate(lambda);
        assertThat(translate(lambda).captures().tables())
                .isEqualTo(before.captures().tables());
        table[0] = 9;
        assertThat(Oracle.evaluate(translate(lambda), 0)).isEqualTo(9);
        assertThat(Oracle.evaluate(before, 0)).isEqualTo(1);
        assertThatThrownBy(() -> Oracle.evaluate(before, -3))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class)
                .hasMessage("Index -3 out of bounds for length 2");
    }

    @Test
    void onlyATripCountChangesTheCode() {
        Expression two = agrees(polynomial(5, 1, 2));
        Expression three = agrees(polynomial(5, 1, 2, 3));
        assertThat(three.nodes()).isNotEqualTo(two.nodes());
        assertThat(three.checks()).isEmpty();
        assertThat(agrees(polynomial(-1, 8, 9)).nodes()).isSameAs(two.nodes());
        agrees(polynomial(0));
    }

    @Test
    void tripCountsMayComeFromAnyCapturedValue() {
        for (int n : new int[] {3, 0, 5, 3}) {
            int[] counts = {n, 2};
            double step = 1.0 / (n + 1);
            longs(x -> {
                for (int count : counts) {
                    for (int i = 0; i < count || i < n - 1; i++) {
                        x = x * 31 + i;
                    }
                }
                for (double t = 0; t < 1; t += step) {
                    x++;
                }
                return x;
            });
        }
    }

    @Test
    void nestedArraysAndArraysOfRecords() {
        for (int row = 0; row < 2; row++) {
            int chosen = row;
            double[][] matrix = {{1, 2}, {3, 4, 5}};
            Range[] ranges = {new Range(0, 1f), new Range(row, 9f)};
            agrees((Oracle.Indexed) (x, i) -> {
                for (Range range : ranges) {
                    if (x >= range.low() && x < range.high()) {
                        return range.high();
                    }
                }
                return matrix[chosen][i];
            });
        }
    }

    @Test
    void aConditionMayChooseBetweenObjects() {
        double[] other = {7, 8};
        Range[] ranges = {new Range(0, 1f), new Range(1, 4f), new Range(4, 9f)};
        Double fallback = 3.0;
        agrees((Oracle.Indexed) (x, i) -> (x > 0 ? STATIC_TABLE : other)[i] + (x > 1 ? other : STATIC_TABLE).length);
        doubles(x -> {
            Range found = null;
            Double boxed = fallback;
            for (Range range : ranges) {
                if (x < range.high()) {
                    found = range;
                    boxed = x;
                    break;
                }
            }
            return (found == ranges[0] ? 1 : 0) + boxed;
        });
        doubles(x -> (x > 2 ? ranges[1] : ranges[2]).high());
        doubles(x -> (x > 2 ? ranges[1] : x < 0 ? null : ranges[2]).low());
        double[][] matrix = {{1, 2}, null, {3, 4, 5}};
        agrees((Oracle.Indexed) (x, i) -> matrix[i][(int) x] + ranges[i].high());
    }

    @Test
    void aCapturedEnumIsAnArgument() {
        List<List<Node>> codes = Arrays.stream(Mode.values())
                .map(mode -> doubles(x -> switch (mode) {
                            case ADD -> x + 1;
                            case SCALE -> x * 2;
                            default -> mode == Mode.KEEP ? x : 0;
                        })
                        .nodes())
                .toList();
        assertThat(Set.copyOf(codes)).hasSize(1);
    }

    @Test
    void anExhaustiveSwitchNeedsNoDefault() {
        int times = 3;
        List<List<Node>> codes = Arrays.stream(Mode.values())
                .map(mode -> doubles(x -> {
                            int k = 0;
                            do {
                                x = switch (mode) {
                                    case ADD -> x + 1;
                                    case SCALE -> x * 2;
                                    case KEEP -> x;
                                };
                            } while (++k < times);
                            return x;
                        })
                        .nodes())
                .toList();
        assertThat(Set.copyOf(codes)).hasSize(1);
    }

    @Test
    void aNullMayBeTestedFor() {
        for (Double gain : new Double[] {2.0, null, 3.0}) {
            doubles(x -> gain == null ? x : x * gain);
        }
    }

    private static Oracle.Ints scaled(int gain, Long offset, boolean clip, char letter, int[] table) {
        return x -> clip && x > gain ? letter : (int) (table[x] / gain + offset);
    }

    private static Oracle.Doubles polynomial(double limit, double... coefficients) {
        return x -> {
            double sum = 0;
            for (int i = coefficients.length - 1; i >= 0; i--) {
                if (limit < 0) {
                    break;
                }
                sum = sum * x + coefficients[i];
            }
            return sum;
        };
    }
}
