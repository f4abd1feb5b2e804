package io.gpuflux.internal.lambda;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes random lambdas as Java source, with statements, branches, loops, switches, calls, captured values and every
 * primitive type. They use exact operations only, so a back end must match them bit for bit. Some throw.
 */
public final class RandomLambdas {
    private static final List<String> STREAMED = List.of("int", "long", "float", "double");
    private static final List<String> NUMBERS = List.of("int", "long", "float", "double", "byte", "short", "char");

    private final Random random;
    private final List<Variable> scope = new ArrayList<>();
    private String result;
    private int names;

    private record Variable(String type, String name, boolean assignable) {}

    public RandomLambdas(long seed) {
        random = new Random(seed);
    }

    /** Returns a lambda from one of int, long, float and double to the same, for {@link #source}. */
    public String lambda(String type) {
        result = type;
        names = 0;
        scope.clear();
        scope.add(new Variable(type, "x", true));
        STREAMED.forEach(each -> scope.add(new Variable(each, each + "Captured", false)));
        String body = statements(3, false);
        String locals =
                scope.stream().filter(Variable::assignable).map(Variable::name).collect(Collectors.joining(" + "));
        return "x -> {\n" + body + "return (" + type + ") (" + locals + ");\n}";
    }

    /** Returns a class whose static {@code lambdas()} returns these, each of which is cast to its interface. */
    public static String source(String className, List<String> castLambdas) {
        return """
                public class %s {
                    public static java.io.Serializable[] lambdas() {
                        int intCaptured = 3;
                        long longCaptured = -5_000_000_000L;
                        float floatCaptured = 1.1f;
                        double doubleCaptured = -0.3;
                        boolean flag = true;
                        short[] shorts = {-7, 0, 300, 2};
                        double[] reals = {0.5, -0.0, 9e99};
                        return new java.io.Serializable[] {%s};
                    }

                    static double bounded(double x, long limit) {
                        if (x > limit) return limit;
                        return x < -limit ? -limit : x;
                    }
                }
                """.formatted(className, String.join(",\n", castLambdas));
    }

    private String statements(int depth, boolean inLoop) {
        return IntStream.range(0, 1 + random.nextInt(3))
                .mapToObj(i -> statement(depth, inLoop) + "\n")
                .collect(Collectors.joining());
    }

    private String block(int depth, boolean inLoop, Variable... declared) {
        int outer = scope.size();
        scope.addAll(List.of(declared));
        String block = "{\n" + statements(depth - 1, inLoop) + "}";
        scope.subList(outer, scope.size()).clear();
        return block;
    }

    private String statement(int depth, boolean inLoop) {
        String name = "v" + names++;
        Variable counter = new Variable("int", name, false);
        return switch (random.nextInt(depth == 0 ? 5 : 12)) {
            case 0 -> {
                String type = pick(NUMBERS);
                String declaration = type + " " + name + " = " + number(type, 2) + ";";
                scope.add(new Variable(type, name, true));
                yield declaration;
            }
            case 1, 2, 3 ->
                pick(scope.stream().filter(Variable::assignable).toList()).name() + pick(" += ", " -= ", " *= ")
                        + number(pick(NUMBERS), 2) + ";";
            case 4 ->
                "if (" + condition(1) + ") "
                        + (inLoop && random.nextInt(4) > 0
                                ? pick("break;", "continue;")
                                : "return " + number(result, 1) + ";");
            case 5 -> "if (" + condition(2) + ") " + block(depth, inLoop);
            case 6 -> "if (" + condition(2) + ") " + block(depth, inLoop) + " else " + block(depth, inLoop);
            case 7 ->
                "for (int %1$s = 0; %1$s < %2$s; %1$s++) ".formatted(name, pick("2", "intCaptured", "reals.length"))
                        + block(depth, true, counter);
            case 8 -> "for (double " + name + " : reals) " + block(depth, true, new Variable("double", name, false));
            case 9 ->
                "int %1$s = 0; while (%1$s++ < 2 && %2$s) ".formatted(name, condition(1)) + block(depth, true, counter);
            case 10 -> "int %1$s = 0; do %2$s while (++%1$s < 2);".formatted(name, block(depth, true, counter));
            default ->
                "switch (%s %% 4) { case 0: case %s: %s case 1: %s break; default: %s }"
                        .formatted(
                                number("int", 1),
                                pick("2", "-3", "1000"),
                                block(depth, inLoop),
                                block(Math.max(1, depth - 1), inLoop),
                                block(1, inLoop));
        };
    }

    private String condition(int depth) {
        return switch (random.nextInt(depth == 0 ? 4 : 9)) {
            case 0, 1, 2, 3 ->
                "(x" + pick(" < ", " <= ", " > ", " >= ", " == ", " != ") + number(pick(NUMBERS), depth) + ")";
            case 4, 5, 6 ->
                "(" + condition(depth - 1) + pick(" && ", " || ", " && ", " || ", " ^ ", " & ", " | ", " == ")
                        + condition(depth - 1) + ")";
            case 7 -> "!" + condition(depth - 1);
            default ->
                "(" + pick("flag", "Double.isNaN(x)") + " ? " + condition(depth - 1) + " : " + condition(depth - 1)
                        + ")";
        };
    }

    private String number(String type, int depth) {
        return "((" + type + ") (" + (depth == 0 ? leaf() : operation(pick(STREAMED), depth - 1)) + "))";
    }

    private String leaf() {
        return random.nextInt(4) > 0
                ? pick(scope).name()
                : pick(
                        "0",
                        "1",
                        "-1",
                        "7",
                        "2.5f",
                        "-0.0",
                        "1e300",
                        "Integer.MIN_VALUE",
                        "Long.MAX_VALUE",
                        "Float.NaN");
    }

    private String operation(String type, int depth) {
        boolean integral = type.equals("int") || type.equals("long");
        String a = number(type, depth);
        return switch (random.nextInt(13)) {
            case 0, 1, 2 -> a + pick(" + ", " - ", " * ") + number(type, depth);
            case 3 -> a + pick(" / ", " % ") + number(type, depth);
            case 4 -> integral ? a + pick(" & ", " | ", " ^ ", " << ", " >> ", " >>> ") + number(type, depth) : "-" + a;
            case 5 -> condition(depth) + " ? " + a + " : " + number(type, depth);
            case 6 -> "Math." + pick("min", "max") + "(" + a + ", " + number(type, depth) + ")";
            case 7 ->
                (integral
                                ? pick("~", "Math.abs", "Long.bitCount", "Long.signum")
                                : "Math." + pick("abs", "sqrt", "floor", "rint", "round", "signum"))
                        + "(" + a + ")";
            case 8 -> "shorts[" + number("int", depth) + pick(" & 3]", " & 3]", " % 5]");
            case 9 -> "bounded(" + a + ", " + number("long", 0) + ")";
            case 10 ->
                "switch (" + number("int", depth) + ") { case 0, 1 -> " + a + "; case 7 -> 1; default -> " + leaf()
                        + "; }";
            case 11 -> clampAtZero(type);
            default -> leaf();
        };
    }

    /** A device's compiler may take this for a minimum or a maximum, and return the wrong zero. */
    private String clampAtZero(String type) {
        String value = "(" + type + ") " + pick(scope).name();
        String zero = "(" + type + ") " + pick("0.0", "-0.0");
        return value + pick(" < ", " <= ", " > ", " >= ") + zero + " ? "
                + pick(value + " : " + zero, zero + " : " + value);
    }

    private String pick(String... options) {
        return pick(List.of(options));
    }

    private <T> T pick(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }
}
