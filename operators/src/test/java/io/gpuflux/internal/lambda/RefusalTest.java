package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static io.gpuflux.internal.lambda.Oracle.translate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.UnsupportedLambdaException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusalTest {
    private double gain = 2;
    private final Object lock = new Object();

    @Test
    void everyProblemIsListedWithItsPlaceItsCallersAndAdvice(@TempDir Path folder) throws Exception {
        String source = """
                public class Bean {
                    double gain;
                    double scaled(double x) {
                        return x * gain;
                    }
                    public static java.io.Serializable[] lambdas() {
                        Bean bean = new Bean();
                        return new java.io.Serializable[] {(io.gpuflux.internal.lambda.Oracle.Doubles) x -> {
                            System.out.println(x);
                            double[] box = new double[(int) x];
                            return bean.scaled(box[0]);
                        }};
                    }
                }
                """;
        try (URLClassLoader loader = Javac.compile(folder, "Bean", source)) {
            assertThat(refusal((Oracle.Doubles) Javac.lambdas(loader, "Bean")[0]))
                    .containsSubsequence(
                            "1. Bean.java:9: calls PrintStream.println",
                            "doOnNext",
                            "2. Bean.java:10: makes an array whose length is not known",
                            "3. Bean.java:4: reads the mutable field Bean.gain",
                            "Copy it to a local",
                            "at Bean.scaled(Bean.java:4)",
                            "(Bean.java:11)")
                    .doesNotContain("4. ");
        }
    }

    @Test
    void sideEffects() {
        double[] sum = {0};
        assertThat(refusal(x -> gain = x)).contains("writes to the field gain");
        assertThat(refusal(x -> sum[0] += x)).contains("writes to an array");
        assertThat(refusal(x -> x + Math.random())).contains("calls Math.random");
        assertThat(refusal(x -> x + System.nanoTime())).contains("calls System.nanoTime");
        assertThat(refusal(x -> {
                    synchronized (lock) {
                        return x;
                    }
                }))
                .contains("uses synchronized")
                .doesNotContain("2. ");
        assertThat(refusal(this::locked)).contains("RefusalTest.java:", "uses synchronized");
    }

    @Test
    void objects() {
        List<Double> list = List.of(1.0);
        double[][] matrix = new double[17][1];
        DoubleUnaryOperator plain = x -> x;
        assertThat(refusal(x -> new StringBuilder().append(x).length()))
                .contains("allocates an instance of java.lang.StringBuilder")
                .doesNotContain("2. ");
        assertThat(refusal(x -> ("" + x).length())).contains("allocates a string");
        assertThat(refusal(x -> list.get(0))).contains("calls List.get");
        assertThat(refusal(x -> matrix[(int) x][0])).contains("Flatten them");
        assertThat(refusal(x -> plain.applyAsDouble(x))).contains("not serializable");
        assertThat(refusal(StrictMath::sin)).contains("Use Math.sin");
    }

    @Test
    void nulls() {
        double[] table = null;
        Double box = null;
        assertThat(refusal(x -> table[0])).contains("which is null");
        assertThat(refusal(x -> x + box)).contains("which is null");
    }

    @Test
    void exceptions() {
        assertThat(refusal(x -> {
                    try {
                        return 1 / (int) x;
                    } catch (ArithmeticException e) {
                        return 0;
                    }
                }))
                .contains("uses try");
    }

    @Test
    void whatMayNeverEnd() {
        assertThat(refusal(RefusalTest::factorial)).contains("calls RefusalTest.factorial recursively");
        assertThat(refusal(x -> {
                    while (x > 1) {
                        x /= 2;
                    }
                    return x * gain;
                }))
                .contains("trip count is not known", "mutable field");
    }

    @Test
    void limits() {
        assertThat(agrees(repeated(1_000)).nodes()).hasSizeGreaterThan(2_000);
        assertThat(refusal(repeated(3_000))).contains("more than 4000 operations");
        assertThat(refusal(repeated(Integer.MAX_VALUE))).contains("RefusalTest.java:", "loops more than 4096 times");
        assertThat(refusal(nested(70, false))).contains("more than 64 deep");
        assertThat(refusal(nested(50, true))).contains("more than 250000 instructions");
    }

    private static Oracle.Doubles repeated(int times) {
        return x -> {
            for (int i = 0; i < times; i++) {
                x = x * x + 1;
            }
            return x;
        };
    }

    private static Oracle.Doubles nested(int depth, boolean twice) {
        if (depth == 0) {
            return x -> x;
        }
        Oracle.Doubles inner = nested(depth - 1, twice);
        return twice ? x -> inner.apply(inner.apply(x)) : x -> inner.apply(x);
    }

    private static double factorial(double x) {
        return x < 1 ? 1 : x * factorial(x - 1);
    }

    private synchronized double locked(double x) {
        return x;
    }

    static String refusal(Oracle.Doubles lambda) {
        return assertThatThrownBy(() -> translate(lambda))
                .isInstanceOf(UnsupportedLambdaException.class)
                .actual()
                .getMessage();
    }
}
