package io.gpuflux.conformance.items;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes the source of a random class of items, of a factory for them, and of lambdas over them. Members are often null,
 * empty or short where the lambdas mostly test for that, and seldom elsewhere, so that some streams fail and some do not.
 */
final class RandomItems {
    private static final List<String> PRIMITIVES =
            List.of("byte", "short", "char", "int", "long", "float", "double", "boolean");

    private enum Style {
        RECORD,
        FIELDS,
        BEAN,
        INTERFACE
    }

    private enum Kind {
        PRIMITIVE,
        ARRAY,
        BOX,
        ENUM,
        OPTIONAL,
        NESTED
    }

    private record Member(String name, Kind kind, String type, Shape nested) {}

    private record Shape(String name, Style style, List<Member> members) {}

    private final Random random;
    private final StringBuilder source = new StringBuilder();
    private int shapes;

    private RandomItems(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** Returns a nested class {@code Program<seed>} with the methods {@code type}, {@code item} and {@code lambdas}. */
    static String program(int seed) {
        RandomItems writer = new RandomItems(seed);
        Shape item = writer.shape(2);
        return """
                public static class Program%d {
                    private enum Colour { RED, GREEN, BLUE }
                    %s
                    public static Class<?> type() { return %s.class; }
                    public static Object item(java.util.Random r) { return new%3$s(r); }
                    public static java.io.Serializable[] lambdas() {
                        int[] picks = {2, 0, 1, 3};
                        double k = 0.75;
                        return new java.io.Serializable[] {
                            (io.gpuflux.function.ItemFilter<%3$s>) x -> %s,
                            (io.gpuflux.function.ItemFilter<%3$s>) x -> %s,
                            (io.gpuflux.function.ItemMap<%3$s>) x -> %s};
                    }
                }
                """.formatted(
                        seed, writer.source, item.name, writer.keeps(item), writer.keeps(item), writer.number(item, 3));
    }

    private Shape shape(int depth) {
        List<Member> members = new ArrayList<>();
        for (int count = 3 + random.nextInt(4); members.size() < count; ) {
            Kind kind = Kind.values()[random.nextInt(Kind.values().length - (depth == 0 ? 1 : 0))];
            Shape nested = kind == Kind.NESTED ? shape(depth - 1) : null;
            String type = switch (kind) {
                case PRIMITIVE -> pick(PRIMITIVES);
                case ARRAY -> pick(PRIMITIVES) + "[]";
                case BOX -> pick(List.of("Integer", "Long", "Double"));
                case ENUM -> "Colour";
                case OPTIONAL -> "java.util.OptionalInt";
                case NESTED -> nested.name;
            };
            members.add(new Member("m" + members.size(), kind, type, nested));
        }
        Shape shape = new Shape("Shape" + shapes++, pick(List.of(Style.values())), members);
        declare(shape);
        return shape;
    }

    private void declare(Shape shape) {
        String name = shape.name;
        String parameters = each(shape, ", ", m -> m.type + " " + m.name);
        String fields = each(shape, "", m -> "private " + m.type + " " + m.name + ";") + name + "(" + parameters + ") {"
                + each(shape, "", m -> "this." + m.name + " = " + m.name + ";") + "}";
        source.append(
                switch (shape.style) {
                    case RECORD -> "private record " + name + "(" + parameters + ") {}";
                    case FIELDS -> "private static final class " + name + " {" + fields + "}";
                    case BEAN ->
                        "static class " + name + " {" + fields
                                + each(shape, "", m -> m.type + " " + m.name + "() { return " + m.name + "; }") + "}";
                    case INTERFACE ->
                        "private interface " + name + " {" + each(shape, "", m -> m.type + " " + m.name + "();")
                                + "} record Is" + name + "(" + parameters + ") implements " + name + " {}";
                });
        source.append("\nstatic %s new%1$s(java.util.Random r) { return new %s%1$s(%s); }\n"
                .formatted(name, shape.style == Style.INTERFACE ? "Is" : "", each(shape, ", ", RandomItems::value)));
    }

    private static String value(Member member) {
        String orNull = "r.nextInt(4) == 0 ? null : ";
        String entry = member.type.replace("[]", "");
        return switch (member.kind) {
            case PRIMITIVE -> primitive(entry);
            case ARRAY ->
                "r.nextInt(2000) == 0 ? null : java.util.Arrays.copyOf(new " + member.type + " {"
                        + String.join(", ", Collections.nCopies(6, primitive(entry)))
                        + "}, r.nextInt(300) == 0 ? r.nextInt(3) : 4 + r.nextInt(3))";
            case BOX -> orNull + member.type + ".valueOf(r.nextInt(9) - 4)";
            case ENUM -> orNull + "Colour.values()[r.nextInt(3)]";
            case OPTIONAL -> "r.nextBoolean() ? java.util.OptionalInt.empty() : java.util.OptionalInt.of(r.nextInt(9))";
            case NESTED -> orNull + "new" + member.type + "(r)";
        };
    }

    private static String primitive(String type) {
        return type.equals("boolean") ? "r.nextBoolean()" : "(" + type + ") (r.nextGaussian() * 300)";
    }

    /** Returns a test that most items pass. */
    private String keeps(Shape item) {
        return test(item, 1) + " || " + test(item, 0);
    }

    private String test(Shape item, int depth) {
        return "(" + number(item, depth) + pick(List.of(" < ", " >= ", " != ")) + number(item, 0) + ")";
    }

    private String number(Shape item, int depth) {
        if (depth == 0) {
            return read("x", item);
        }
        String a = number(item, depth - 1);
        String b = number(item, random.nextInt(depth));
        return switch (random.nextInt(5)) {
            case 0 -> "(" + test(item, 0) + " ? " + a + " : " + b + ")";
            case 1 -> "Math.max(" + a + ", k * " + b + ")";
            case 2 -> "(" + a + " + 1000 / ((int) " + b + " - 77))";
            default -> "(" + a + pick(List.of(" + ", " - ", " * ")) + b + ")";
        };
    }

    private String read(String owner, Shape shape) {
        Member member = pick(shape.members);
        String path = owner + "." + member.name + (shape.style == Style.FIELDS ? "" : "()");
        return switch (member.kind) {
            case PRIMITIVE -> asNumber(path, member.type);
            case ARRAY -> asNumber(path + "[" + index(path) + "]", member.type);
            case BOX -> guarded(path + " != null", "(double) " + path);
            case ENUM ->
                random.nextBoolean()
                        ? "(" + path + " == Colour.GREEN ? 3 : 5)"
                        : guarded(
                                path + " != null",
                                "(switch (" + path + ") { case RED -> 2; case BLUE -> 7; default -> -1; })");
            case OPTIONAL -> guarded(path + ".isPresent()", path + ".getAsInt()");
            case NESTED -> guarded(path + " != null", read(path, member.nested));
        };
    }

    private String index(String array) {
        return pick(List.of(
                "0", "3", array + ".length - 1", "picks[" + array + ".length & 3]", array + ".length > 4 ? 4 : 1"));
    }

    private static String asNumber(String value, String type) {
        return type.startsWith("boolean") ? "(" + value + " ? 1 : 0)" : "(+" + value + ")";
    }

    private String guarded(String test, String value) {
        return random.nextInt(50) == 0 ? "(" + value + ")" : "(" + test + " ? " + value + " : -2)";
    }

    private static String each(Shape shape, String separator, Function<Member, String> text) {
        return shape.members.stream().map(text).collect(Collectors.joining(separator));
    }

    private <T> T pick(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }
}
