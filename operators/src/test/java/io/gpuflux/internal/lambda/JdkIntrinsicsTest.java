package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static io.gpuflux.internal.lambda.Oracle.agreesOn;
import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.Oracle.floats;
import static io.gpuflux.internal.lambda.Oracle.ints;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdkIntrinsicsTest {
    private static final Set<String> TRANSCENDENTAL = Arrays.stream(Op.values())
            .filter(Op::isTranscendental)
            .map(op -> op.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());

    /** Lets another JDK check its own methods. */
    public static void main(String[] arguments) throws Exception {
        new JdkIntrinsicsTest().everyNumericMethodOfThisJdkGivesItsOwnResults(Path.of(arguments[0]));
        System.out.println("agreed");
    }

    @Test
    void everyNumericMethodOfThisJdkGivesItsOwnResults(@TempDir Path folder) throws Exception {
        List<Method> methods = Stream.of(
                        Math.class,
                        StrictMath.class,
                        Integer.class,
                        Long.class,
                        Float.class,
                        Double.class,
                        Short.class,
                        Byte.class,
                        Boolean.class)
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(method -> Modifier.isStatic(method.getModifiers())
                        && Members.descriptor(method).matches("\\([ZBSIJFD]+\\)."))
                .filter(method ->
                        method.getDeclaringClass() != StrictMath.class || !TRANSCENDENTAL.contains(method.getName()))
                .toList();
        assertThat(methods).hasSizeGreaterThan(200);
        StringBuilder interfaces = new StringBuilder();
        StringBuilder lambdas = new StringBuilder();
        for (int i = 0; i < methods.size(); i++) {
            Method method = methods.get(i);
            Class<?>[] types = method.getParameterTypes();
            String parameters = join(types.length, p -> column(types[p]) + " p" + p);
            String passed =
                    join(types.length, p -> types[p] == boolean.class ? "p" + p + " > 0" : "(" + types[p] + ") p" + p);
            Class<?> result = method.getReturnType() == boolean.class ? boolean.class : column(method.getReturnType());
            interfaces.append("public interface F%d extends java.io.Serializable { %s apply(%s); }\n"
                    .formatted(i, result, parameters));
            lambdas.append("(F%d) (%s) -> %s(%s),\n".formatted(i, parameters, Members.name(method), passed));
        }
        String source =
                "public class Calls { %s public static java.io.Serializable[] lambdas() { return new java.io.Serializable[] {%s}; } }"
                        .formatted(interfaces, lambdas);
        try (URLClassLoader loader = Javac.compile(folder, "Calls", source)) {
            Serializable[] compiled = Javac.lambdas(loader, "Calls");
            List<String> failures = new ArrayList<>();
            for (int i = 0; i < compiled.length; i++) {
                try {
                    agrees(compiled[i]);
                } catch (AssertionError | RuntimeException e) {
                    failures.add(methods.get(i) + ": " + e);
                }
            }
            assertThat(failures).isEmpty();
        }
    }

    @Test
    void scalbRoundsOnceAtEveryScale() {
        Oracle.Indexed scalb = Math::scalb;
        for (int scale = -2_200; scale <= 2_200; scale++) {
            for (double x : new double[] {0x1.7ffffffffffffp0, -Double.MAX_VALUE, 3 * Double.MIN_VALUE}) {
                agreesOn(scalb, x, scale);
            }
        }
    }

    @Test
    void aSquareIsAProduct() {
        assertThat(operations(doubles(x -> Math.pow(x, 2)))).containsExactly("MULTIPLY DOUBLE");
    }

    @Test
    void aFunctionOfConstantsIsAConstant() {
        assertThat(operations(doubles(x -> x / Math.log(2)))).containsExactly("DIVIDE DOUBLE");
    }

    @Test
    void aFunctionOfFloatsThatIsNarrowedIsComputedOnFloats() {
        assertThat(operations(floats(x -> (float) Math.exp(x)))).containsExactly("EXP FLOAT");
        assertThat(operations(floats(x -> (float) Math.pow(x, 1.5)))).containsExactly("POW FLOAT");
        assertThat(operations(floats(x -> (float) Math.sqrt(x)))).containsExactly("SQRT FLOAT");
        assertThat(operations(floats(x -> (float) Math.floor(x)))).containsExactly("FLOOR FLOAT");
    }

    @Test
    void whatNeedsDoublesKeepsThem() {
        assertThat(operations(floats(x -> (float) Math.pow(x, 0.1)))).contains("POW DOUBLE");
        assertThat(operations(floats(x -> (float) (Math.exp(x) - 1)))).contains("EXP DOUBLE");
        assertThat(operations(floats(x -> (float) Math.fma((double) x, x, x)))).contains("FMA DOUBLE");
        assertThat(operations(ints(x -> (int) (float) Math.sqrt(x)))).contains("SQRT DOUBLE");
    }

    static List<String> operations(Expression expression) {
        return expression.nodes().stream()
                .filter(Node.Apply.class::isInstance)
                .map(node -> ((Node.Apply) node).op() + " " + node.type())
                .toList();
    }

    private static Class<?> column(Class<?> type) {
        return type == long.class || type == float.class || type == double.class ? type : int.class;
    }

    private static String join(int count, Function<Integer, String> each) {
        return IntStream.range(0, count).boxed().map(each).collect(Collectors.joining(", "));
    }
}
