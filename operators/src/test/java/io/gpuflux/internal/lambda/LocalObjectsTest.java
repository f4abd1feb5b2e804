package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.Oracle.ints;
import static io.gpuflux.internal.lambda.RefusalTest.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LocalObjectsTest {
    private record Complex(double re, double im) {
        static final Complex ONE = new Complex(1);

        Complex(double re) {
            this(re, 0);
        }

        Complex times(Complex other) {
            return new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
        }
    }

    private record SquaredError(Complex at, int[] counts) {
        SquaredError {
            if (at == null) {
                at = Complex.ONE;
            }
        }
    }

    private record Mixed(boolean seen, byte small, char letter, long count, float last, double mean) {
        static final Mixed START = new Mixed(false, (byte) -3, 'x', 0, 1.5f, 0);

        Mixed next(double x) {
            if (Double.isNaN(x)) {
                return seen ? START : this;
            }
            return new Mixed(
                    !seen, (byte) (small * 7), (char) (letter - 200), count + 1, (float) x, mean + Math.exp(x) / 8);
        }

        double output() {
            return (seen ? small : letter) + count + last + mean;
        }
    }

    interface Step<S> extends Serializable {
        S apply(S state, double x);
    }

    interface Output<S> extends Serializable {
        double apply(S state);
    }

    interface Maker extends Serializable {
        Complex make(double re, double im);
    }

    private static class Base {
        final double offset;

        Base(double offset) {
            this.offset = offset;
        }
    }

    private static final class Line extends Base {
        private final double slope;

        Line(double slope, double offset) {
            super(offset);
            this.slope = slope;
        }

        double at(double x) {
            return slope * x + offset;
        }
    }

    private static final class Counter {
        int count;
    }

    @Test
    void aClassWhoseFieldsAreAllFinalServesAsARecord() {
        Oracle.doubles(x -> (x > 1 ? new Line(x, 2) : new Line(3, x)).at(5));
        assertThat(refusal(x -> new Counter().count)).contains("allocates an instance", "make all its fields final");
    }

    @Test
    void recordsLeaveNothingButTheirArithmetic() {
        assertThat(doubles(x -> new Complex(x, 2).times(new Complex(3, x)).re()).nodes())
                .hasSameSizeAs(doubles(x -> x * 3 - 2 * x).nodes());
        Maker maker = Complex::new;
        doubles(x -> maker.make(x, 1).times(Complex.ONE).im());
        doubles(x -> new SquaredError(x > 0 ? null : new Complex(x), new int[] {4, 5})
                .at()
                .re());
        doubles(x -> (x > 0 ? null : new Complex(x)).re());
    }

    @Test
    void aLoopMayChooseBetweenMoreRecordsThanObjects() {
        doubles(x -> {
            Complex best = new Complex(0);
            for (int i = 0; i < 300; i++) {
                if (i < x) {
                    best = new Complex(i, x);
                }
            }
            return best.re() + best.im();
        });
    }

    @Test
    void aWriteHoldsOnlyForTheRowsThatMakeIt() {
        ints(x -> {
            int[] a = {1, 2, 3};
            int[] b = new int[3];
            int[] either = x % 2 == 0 ? a : b;
            either[1] += x;
            for (int i = 0; i < a.length; i++) {
                if (x >> i == 1) {
                    break;
                }
                swap(a, i, (x >> 2) & 1);
            }
            return (either == a ? 7 : 0) + a[0] + 31 * a[1] + 961 * a[2] + b[1];
        });
    }

    @Test
    void indexesMayVaryAndAreChecked() {
        int length = 4;
        ints(x -> {
            byte[][] grid = new byte[2][length];
            grid[x & 1][x % 5] = (byte) x;
            return grid[1][x >> 1 & 3] + grid[0].length;
        });
        ints(x -> x > 0 ? (new int[0])[x] : sum(x, 2, 3));
        doubles(x -> new Complex[] {new Complex(x), Complex.ONE, null}[(int) x].re());
    }

    @Test
    void whatCannotBeReplacedByScalarsIsRefused() {
        assertThat(refusal(x -> (new double[257])[0])).contains("257 entries, where at most 256");
        assertThat(refusal(x -> new Object().hashCode())).contains("allocates an instance of java.lang.Object");
        assertThat(refusal(x -> new Complex(x) == new Complex(x) ? 1 : 0)).contains("by identity");
    }

    @Test
    void aScanFollowsJavaBitForBit() {
        ScanTranslation scan = scan(Mixed.START, Mixed::next, Mixed::output);
        assertThat(scan.types()).containsExactly(Type.INT, Type.INT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);
        Interpreter step = new Interpreter(scan.step().nodes(), scan.step().captures());
        Interpreter output =
                new Interpreter(scan.output().nodes(), scan.output().captures());
        long[] state = scan.initial().stream().mapToLong(Long::longValue).toArray();
        Mixed expected = Mixed.START;
        Random random = new Random(1);
        for (int i = 0; i < 200; i++) {
            double x = random.nextInt(5) == 0 ? Double.NaN : random.nextGaussian();
            expected = expected.next(x);
            step.run(
                    0,
                    LongStream.concat(Arrays.stream(state), LongStream.of(Arithmetic.bits(x)))
                            .toArray());
            state = scan.step().results().stream().mapToLong(step::value).toArray();
            output.run(0, state);
            assertThat(output.value(scan.output().result())).isEqualTo(Arithmetic.bits(expected.output()));
        }
    }

    @Test
    void aStateMustBeARecordOfPrimitives() {
        assertThatThrownBy(() -> scan(new SquaredError(null, null), (state, x) -> state, state -> 0))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("SquaredError.at is of type Complex");
    }

    private static <S extends Record> ScanTranslation scan(S initial, Step<S> step, Output<S> output) {
        return Lambdas.translateScan(initial, step, output, Type.DOUBLE, MathLibrary.JAVA);
    }

    private static void swap(int[] array, int i, int j) {
        int held = array[i];
        array[i] = array[j];
        array[j] = held;
    }

    private static int sum(int... values) {
        int sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }
}
