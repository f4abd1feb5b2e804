package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static io.gpuflux.internal.lambda.Oracle.agreesOn;
import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.Oracle.floats;
import static io.gpuflux.internal.lambda.Oracle.ints;
import static io.gpuflux.internal.lambda.Oracle.longs;
import static io.gpuflux.internal.lambda.Oracle.translate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.Serializable;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LanguageTest {
    interface Shape {
        double area(double size);

        default double twice(double size) {
            return 2 * area(size);
        }
    }

    static class Square implements Shape {
        @Override
        public double area(double size) {
            return size * size;
        }
    }

    static class Box extends Square {
        @Override
        public double area(double size) {
            return 6 * super.area(size);
        }
    }

    interface Generic<T> extends Serializable {
        T apply(T value);
    }

    @Test
    void inputsThatBrokeOtherLibraries() {
        assertThat(Oracle.evaluate(agrees((Oracle.IntToLong) x -> (long) x * 100), Integer.MAX_VALUE))
                .isEqualTo(214748364700L);
        assertThat(JdkIntrinsicsTest.operations(floats(x -> x * 1.1f + 0.3f)))
                .containsExactly("MULTIPLY FLOAT", "ADD FLOAT");
        assertThat(Oracle.evaluate(floats(x -> (int) x), Float.NaN)).isZero();
        assertThat(Float.intBitsToFloat((int) Oracle.evaluate(floats(x -> Math.max(x, 0f)), Float.NaN)))
                .isNaN();
        Oracle.IntPair merged = (c, v) -> c == 3 || (c == 2 && v == -1);
        for (int c = -4; c <= 4; c++) {
            for (int v = -4; v <= 4; v++) {
                agreesOn(merged, c, v);
            }
        }
    }

    @Test
    void ordinaryCodeGivesTidyExpressions() {
        double t = Math.sqrt(2);
        assertThat(JdkIntrinsicsTest.operations(doubles(x -> x > t ? 1 : x)))
                .containsExactly("LESS BOOLEAN", "SELECT DOUBLE");
        assertThat(JdkIntrinsicsTest.operations(agrees((Oracle.Filter) x -> x > 0 && x <= t)))
                .containsExactly("LESS BOOLEAN", "LESS_OR_EQUAL BOOLEAN", "AND BOOLEAN");
        assertThat(JdkIntrinsicsTest.operations(agrees((Oracle.Filter) x -> x < 0 | !Double.isNaN(x))))
                .containsExactly("LESS BOOLEAN", "EQUAL BOOLEAN", "OR BOOLEAN");
        assertThat(JdkIntrinsicsTest.operations(doubles(x -> {
                    if (x < 0) {
                        return 0;
                    }
                    return x > t ? t : x;
                })))
                .containsExactly("LESS BOOLEAN", "LESS BOOLEAN", "SELECT DOUBLE", "SELECT DOUBLE");
    }

    @Test
    void fortyIfsInARowAreLinear(@TempDir Path folder) throws Exception {
        String ifs = IntStream.range(0, 40)
                .mapToObj(i -> "if (x > %d && x != 77 || x < -9) x = x * 0.9 + 1;".formatted(i))
                .collect(Collectors.joining());
        String source = RandomLambdas.source(
                "Ifs", List.of("(" + Oracle.Doubles.class.getCanonicalName() + ") x -> {" + ifs + "return x; }"));
        try (URLClassLoader loader = Javac.compile(folder, "Ifs", source)) {
            assertThat(agrees(Javac.lambdas(loader, "Ifs")[0]).nodes()).hasSizeLessThan(40 * 12);
        }
    }

    @Test
    void nestedLoopsWithLabels() {
        ints(x -> {
            int sum = 0;
            outer:
            for (int i = 0; i < 4; i++) {
                for (int j = 0; j <= i; j++) {
                    if ((x >> j & 3) == 3) {
                        continue outer;
                    } else if (x + j == i) {
                        break outer;
                    }
                    sum += 100 / (x - j - 5);
                }
                sum *= 3;
            }
            return sum;
        });
    }

    @Test
    void aLoopThatEndsAnotherLoopsBody() {
        longs(x -> {
            int i = 0;
            while (i++ < 3) {
                int j = 0;
                while (j++ < 3 && x != 7) {
                    x = x * 3 + 1;
                }
            }
            return x;
        });
    }

    @Test
    void boxesAndStackShuffles() {
        longs(x -> {
            Long boxed = x;
            Character letter = (char) x;
            long a;
            long b = a = boxed++;
            if (x > 3) {
                boxed = 5L;
            }
            return a
                    + b
                    + boxed
                    + letter
                    + boxed.byteValue()
                    + (Double.valueOf(x / 0.0).isNaN() ? 1 : 0);
        });
    }

    @Test
    void methodReferencesWidenBoxAndUnbox() {
        doubles(Math::sqrt);
        doubles(Math::round);
        doubles(Double::valueOf);
        doubles(LanguageTest::half);
        doubles(new Box()::twice);
        agrees((Oracle.IntToDouble) Math::cbrt);
        agrees((Oracle.Filter) Double::isFinite);
        Generic<Double> generic = Math::abs;
        doubles(generic::apply);
    }

    @Test
    void aCallGoesToTheReceiversOwnClass() {
        for (Shape shape : List.<Shape>of(new Square(), new Box(), new Square())) {
            doubles(x -> shape.twice(x) + (shape instanceof Box ? 1 : 0));
        }
    }

    @Test
    void aReceiverMayDependOnTheStream() {
        Shape[] shapes = {new Square(), new Box()};
        Oracle.Doubles[] functions = {Math::sqrt, x -> 7 / (int) x};
        doubles(x -> shapes[x > 1 ? 1 : 0].twice(x) + functions[(int) x & 1].apply(x));
    }

    @Test
    void capturedLambdasCompose() {
        doubles(compose(compose(x -> x + 1, Math::sqrt), compose(x -> x * 3, x -> -x)));
    }

    @Test
    void anAnonymousClassIsALambdaToo() {
        double offset = Math.sqrt(3);
        doubles(new Oracle.Doubles() {
            private static final long serialVersionUID = 1L;

            @Override
            public double apply(double x) {
                return x + offset;
            }
        });
    }

    @Test
    void onlyADivisionThatIsReachedThrows() {
        assertThat(ints(x -> x / 7 + x % -1).checks()).isEmpty();
        assertThat(Oracle.evaluate(ints(x -> x == 0 ? -1 : 100 / x), 0)).isEqualTo(-1);
        assertThatThrownBy(() -> Oracle.evaluate(ints(x -> 100 % x), 0))
                .isInstanceOf(ArithmeticException.class)
                .hasMessage("/ by zero");
    }

    @Test
    void anExceptionHasTheUsersFrames() {
        Oracle.Longs lambda = x -> exact(x) + 1;
        Throwable java = catchThrowableOfType(ArithmeticException.class, () -> lambda.apply(Long.MAX_VALUE));
        Throwable ours = catchThrowableOfType(
                ArithmeticException.class, () -> Oracle.evaluate(translate(lambda), Long.MAX_VALUE));
        assertThat(places(Arrays.stream(ours.getStackTrace())))
                .isEqualTo(places(Arrays.stream(java.getStackTrace()).skip(1).limit(2)));
    }

    private static List<String> places(Stream<StackTraceElement> frames) {
        return frames.map(frame -> frame.getMethodName() + " " + frame.getFileName() + ":" + frame.getLineNumber())
                .toList();
    }

    private static int exact(long x) {
        return Math.toIntExact(x);
    }

    private static Double half(Number x) {
        return x.doubleValue() / 2;
    }

    private static Oracle.Doubles compose(Oracle.Doubles first, Oracle.Doubles second) {
        return x -> second.apply(first.apply(x));
    }
}
