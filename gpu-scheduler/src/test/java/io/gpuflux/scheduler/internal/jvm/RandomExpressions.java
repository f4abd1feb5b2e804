package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes well-typed expressions, in which nodes are shared at random. */
final class RandomExpressions {
    static final List<Type> NUMBERS = List.of(Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);

    private static final double[] REALS = {
        0.0,
        -0.0,
        1,
        -1,
        0.5,
        2.5,
        1e19,
        -3e9,
        Float.MIN_VALUE,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY
    };
    private static final long[] INTEGERS = {
        0, 1, -1, 2, 31, 32, 64, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE
    };

    private final Random random;
    private final Nodes nodes = new Nodes();
    private final Map<Type, List<Integer>> made = new EnumMap<>(Type.class);

    RandomExpressions(Random random, List<Element> inputs, boolean indexed) {
        this.random = random;
        Arrays.stream(Type.values()).forEach(type -> made.put(type, new ArrayList<>()));
        int first = nodes.input(inputs.get(0).type(), 0);
        NUMBERS.forEach(type -> keep(nodes.cast(type, first)));
        keep(nodes.apply(Op.LESS, first, nodes.constant(nodes.type(first), 0)));
        for (int column = 1; column < inputs.size(); column++) {
            keep(nodes.input(inputs.get(column).type(), column));
        }
        if (indexed) {
            keep(nodes.position());
        }
    }

    static long bits(Random random, Type type) {
        boolean special = random.nextInt(3) == 0;
        double real = special ? REALS[random.nextInt(REALS.length)] : random.nextGaussian() * 4;
        long integer = special ? INTEGERS[random.nextInt(INTEGERS.length)] : random.nextLong() >> random.nextInt(64);
        return switch (type) {
            case BOOLEAN -> random.nextInt(2);
            case INT -> (int) integer;
            case LONG -> integer;
            case FLOAT -> Arithmetic.bits((float) real);
            case DOUBLE -> Arithmetic.bits(real);
        };
    }

    static Object array(Random random, Element element, int length) {
        Object array = element.newArray(length);
        for (int i = 0; i < length; i++) {
            element.set(array, i, bits(random, element.type()));
        }
        return array;
    }

    /** Returns the types of the operands of each form of an operation. */
    static List<List<Type>> signatures(Op op) {
        List<Type> types = switch (op) {
            case AND, OR, XOR, NOT -> List.of(Type.BOOLEAN, Type.INT, Type.LONG);
            case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED, BIT_COUNT, LEADING_ZEROS -> NUMBERS.subList(0, 2);
            case MULTIPLY_HIGH -> List.of(Type.LONG);
            case SELECT, USUALLY -> List.of(Type.values());
            default -> op.compareTo(Op.SQRT) >= 0 ? NUMBERS.subList(2, 4) : NUMBERS;
        };
        return types.stream()
                .map(type -> switch (op) {
                    case SELECT, USUALLY -> List.of(Type.BOOLEAN, type, type);
                    case FMA -> List.of(type, type, type);
                    case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> List.of(type, Type.INT);
                    case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MIN, MAX, AND, OR, XOR -> List.of(type, type);
                    case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL -> List.of(type, type);
                    case MULTIPLY_HIGH, IEEE_REMAINDER, POW, ATAN2, HYPOT -> List.of(type, type);
                    default -> List.of(type);
                })
                .toList();
    }

    /** Returns an expression of about so many operations, most of which the result depends on. */
    Expression build(Type type, int operations, boolean checked) {
        Map<Type, Integer> digests = new EnumMap<>(Type.class);
        for (int i = 0; i < operations; i++) {
            int node = keep(operation());
            if (operations > 50) {
                digests.merge(Type.LONG, digest(node), (sum, next) -> nodes.apply(Op.ADD, sum, next));
            }
        }
        int result = operand(type);
        if (!digests.isEmpty() && type != Type.BOOLEAN) {
            result = nodes.cast(type, digests.get(Type.LONG));
        }
        int rare = nodes.apply(Op.EQUAL, operand(Type.INT), nodes.constant(31));
        Check check = new Check(rare, details -> new ArithmeticException(), List.of(), List.of());
        return nodes.build(result, checked ? List.of(check) : List.of());
    }

    private int digest(int node) {
        return nodes.type(node) == Type.BOOLEAN
                ? nodes.select(node, nodes.constant(1L), nodes.constant(2L))
                : nodes.cast(Type.LONG, node);
    }

    private int operation() {
        Op op = switch (random.nextInt(6)) {
            case 0 -> Op.SELECT;
            case 1 -> pick(List.of(Op.AND, Op.OR, Op.NOT, Op.LESS, Op.EQUAL));
            default -> pick(List.of(Op.values()));
        };
        if (random.nextInt(20) == 0) {
            Element element = pick(List.of(Element.values()));
            int table = nodes.table(new Table(element, array(random, element, 8)));
            return nodes.lookup(table, nodes.apply(Op.AND, operand(Type.INT), nodes.constant(7)));
        }
        int[] operands = pick(signatures(op)).stream().mapToInt(this::operand).toArray();
        if (op == Op.REINTERPRET && nodes.type(operands[0]).isFloating()) {
            // Which NaN an operation gives is not defined, so its bits must not get out.
            int number = nodes.apply(Op.EQUAL, operands[0], operands[0]);
            operands[0] = nodes.select(number, operands[0], nodes.constant(nodes.type(operands[0]), 0));
        }
        return op == Op.CAST ? nodes.cast(pick(NUMBERS), operands[0]) : nodes.apply(op, operands);
    }

    private int operand(Type type) {
        List<Integer> candidates = made.get(type);
        return switch (random.nextInt(12)) {
            case 0 -> nodes.constant(type, bits(random, type));
            case 1 -> type == Type.BOOLEAN ? pick(candidates) : nodes.argument(type, bits(random, type));
            case 2, 3, 4 -> pick(candidates);
            default -> pick(candidates.subList(Math.max(0, candidates.size() - 2), candidates.size()));
        };
    }

    private int keep(int node) {
        made.get(nodes.type(node)).add(node);
        return node;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
