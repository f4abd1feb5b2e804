package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds every node of a kernel to the interpreter, bit for bit, on all pairs of special values and on random ones. */
class ExactnessTest {
    private static final int ROWS = 8192;
    private static final int OPERANDS = 3;
    private static final int TABLE_LENGTH = 16;
    private static final int ZERO_CLAMPS = 64;
    private static final List<Op> EXACT =
            Arrays.stream(Op.values()).filter(op -> !op.isTranscendental()).toList();
    private static final Set<Op> LOGICAL = EnumSet.range(Op.AND, Op.NOT);

    private final Nodes nodes = new Nodes();

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 16})
    void everyOperationOnEveryType(int width) {
        for (Type type : Values.NUMBERS) {
            for (Op op : EXACT) {
                if (takes(op, type)) {
                    int[] next = {0};
                    apply(op, type, wanted -> input(wanted, next[0]++));
                }
            }
            Values.NUMBERS.forEach(to -> nodes.cast(to, input(type, 0)));
        }
        for (Op op : EnumSet.of(Op.SELECT, Op.AND, Op.OR, Op.XOR, Op.NOT)) {
            int[] next = {0};
            apply(op, Type.BOOLEAN, wanted -> input(wanted, next[0]++));
        }
        for (Type type : Values.FLOATING) {
            // Two roundings, which a compiler would like to make one.
            nodes.apply(Op.ADD, nodes.apply(Op.MULTIPLY, input(type, 0), input(type, 1)), input(type, 2));
        }
        for (Type type : List.of(Type.INT, Type.LONG)) {
            // True of all but the extremes, so a compiler that assumes no overflow answers without looking.
            int x = input(type, 0);
            nodes.apply(Op.LESS, x, nodes.apply(Op.ADD, x, nodes.constant(type, 1)));
            nodes.apply(Op.LESS_OR_EQUAL, nodes.constant(type, 0), nodes.apply(Op.ABS, x));
        }

        assertMatchesInterpreter(width);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void constantsArgumentsTablesAndPositions(int width) {
        Random random = new Random(1);
        nodes.constant(true);
        nodes.constant(false);
        for (Type type : Values.NUMBERS) {
            Arrays.stream(Values.special(type)).forEach(bits -> nodes.constant(type, bits));
            nodes.argument(type, Values.random(type, random));
        }
        nodes.apply(Op.XOR, nodes.position(), nodes.apply(Op.REINTERPRET, nodes.argument(Type.FLOAT, -0x3fffff)));
        for (Type type : List.of(Type.INT, Type.LONG)) {
            for (long divisor : new long[] {0, 1, -1, 7, -8, Integer.MIN_VALUE}) {
                nodes.apply(Op.DIVIDE, input(type, 0), nodes.constant(type, divisor));
                nodes.apply(Op.REMAINDER, input(type, 0), nodes.constant(type, divisor));
            }
        }
        // On these rows, PoCL's own fmod of eight doubles never returns.
        nodes.apply(Op.REMAINDER, input(Type.DOUBLE, 0), nodes.constant(0x1p31 - 128));
        int index = nodes.apply(Op.AND, input(Type.INT, 0), nodes.constant(TABLE_LENGTH - 1));
        for (Element element : Element.values()) {
            Object array = element.newArray(TABLE_LENGTH);
            IntStream.range(0, TABLE_LENGTH).forEach(i -> element.set(array, i, Values.random(element.type(), random)));
            nodes.lookup(nodes.table(new Table(element, array)), index);
        }

        assertMatchesInterpreter(width);
    }

    @ParameterizedTest
    @CsvSource({"1, 11", "1, 12", "2, 13", "4, 14", "8, 15", "16, 16"})
    void randomExpressions(int width, long seed) {
        Random random = new Random(seed);
        while (nodes.size() < 250) {
            Op op = EXACT.get(random.nextInt(EXACT.size()));
            Type type = Type.values()[random.nextInt(Type.values().length)];
            if (op == Op.CAST && type != Type.BOOLEAN) {
                nodes.cast(type, pick(Values.NUMBERS.get(random.nextInt(Values.NUMBERS.size())), random));
            } else if (op.selects() && type.isFloating() && random.nextBoolean()) {
                clampAtZero(pick(type, random), random.nextInt(ZERO_CLAMPS));
            } else if (takes(op, type)) {
                apply(op, type, wanted -> pick(wanted, random));
            }
        }

        assertMatchesInterpreter(width);
    }

    /** A compiler may take such a select for a minimum or a maximum, and return the wrong zero. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void selectsAgainstConstantZeros(int width) {
        List<Integer> roots = new ArrayList<>();
        for (Type type : Values.FLOATING) {
            // NVIDIA's compiler does so only where nothing else uses the comparison, so each has its own copy of x.
            IntSupplier x = () -> nodes.apply(Op.SUBTRACT, input(type, 0), nodes.argument(type, 0));
            IntStream.range(0, ZERO_CLAMPS).forEach(form -> roots.add(clampAtZero(x.getAsInt(), form)));
            for (double zero : new double[] {0.0, -0.0}) {
                for (Op op : List.of(Op.MIN, Op.MAX)) {
                    roots.add(nodes.apply(op, x.getAsInt(), nodes.constant(type, Values.of(type, zero))));
                    roots.add(nodes.apply(op, nodes.constant(type, Values.of(type, zero)), x.getAsInt()));
                }
            }
        }

        assertMatchesInterpreter(width, roots);
    }

    /** Adds a form of {@code x < 0 ? x : 0}, whose bits choose the zeros' signs, the comparison and the two orders. */
    private int clampAtZero(int x, int form) {
        Type type = nodes.type(x);
        int compared = nodes.constant(type, Values.of(type, (form & 1) == 0 ? 0.0 : -0.0));
        int chosen = nodes.constant(type, Values.of(type, (form & 2) == 0 ? 0.0 : -0.0));
        Op comparison =
                List.of(Op.LESS, Op.LESS_OR_EQUAL, Op.EQUAL, Op.NOT_EQUAL).get(form >> 4);
        int condition = (form & 4) == 0 ? nodes.apply(comparison, x, compared) : nodes.apply(comparison, compared, x);
        return nodes.select(condition, (form & 8) == 0 ? x : chosen, (form & 8) == 0 ? chosen : x);
    }

    private int pick(Type type, Random random) {
        int[] earlier = IntStream.range(0, nodes.size())
                .filter(node -> nodes.type(node) == type && nodes.get(node) instanceof Node.Apply)
                .toArray();
        int choice = random.nextInt(6);
        if (choice == 0 && type != Type.BOOLEAN) {
            long[] special = Values.special(type);
            return nodes.constant(type, special[random.nextInt(special.length)]);
        }
        return choice < 3 || earlier.length == 0
                ? input(type, random.nextInt(OPERANDS))
                : earlier[random.nextInt(earlier.length)];
    }

    private static boolean takes(Op op, Type type) {
        if (type == Type.BOOLEAN) {
            return op.selects() || LOGICAL.contains(op);
        }
        if (EnumSet.range(Op.AND, Op.MULTIPLY_HIGH).contains(op)) {
            return type == Type.LONG || (type == Type.INT && op != Op.MULTIPLY_HIGH);
        }
        return op != Op.CAST && (type.isFloating() || op.compareTo(Op.SQRT) < 0);
    }

    private void apply(Op op, Type type, ToIntFunction<Type> operand) {
        List<Type> types = switch (op) {
            case NEGATE, ABS, NOT, BIT_COUNT, LEADING_ZEROS, REINTERPRET, SQRT, FLOOR, CEIL, RINT -> List.of(type);
            case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> List.of(type, Type.INT);
            case SELECT, USUALLY -> List.of(Type.BOOLEAN, type, type);
            case FMA -> List.of(type, type, type);
            default -> List.of(type, type);
        };
        int[] operands = types.stream().mapToInt(operand).toArray();
        if (op == Op.REINTERPRET && type.isFloating()) {
            // Java does not say which NaN an operation gives.
            int x = operands[0];
            operands[0] =
                    nodes.select(nodes.apply(Op.EQUAL, x, x), x, nodes.constant(type, Values.of(type, Double.NaN)));
        }
        nodes.apply(op, operands);
    }

    /** Booleans come from comparing types of both sizes, so that masks of both sizes meet. */
    private int input(Type type, int operand) {
        if (type == Type.BOOLEAN) {
            Type compared = Values.NUMBERS.get(operand);
            return nodes.apply(Op.LESS, input(compared, 0), input(compared, 1));
        }
        return nodes.input(type, Values.NUMBERS.indexOf(type) * OPERANDS + operand);
    }

    private static long[][] columns() {
        Random random = new Random(7);
        List<long[]> columns = new ArrayList<>();
        for (Type type : Values.NUMBERS) {
            long[] special = Values.special(type);
            int n = special.length;
            for (int operand = 0; operand < OPERANDS; operand++) {
                long[] column = new long[ROWS];
                for (int row = 0; row < ROWS; row++) {
                    int[] choices = {row % n, row / n, random.nextInt(n)};
                    column[row] = row < n * n ? special[choices[operand]] : Values.random(type, random);
                }
                columns.add(column);
            }
        }
        return columns.toArray(long[][]::new);
    }

    private void assertMatchesInterpreter(int width) {
        assertMatchesInterpreter(width, IntStream.range(0, nodes.size()).boxed().toList());
    }

    private void assertMatchesInterpreter(int width, List<Integer> roots) {
        long[][] columns = columns();
        Evaluator evaluator = new Evaluator(nodes, roots, width);
        long[][] results = evaluator.run(columns);
        Interpreter interpreter = new Interpreter(evaluator.nodes(), nodes.captures());
        Map<Integer, String> firstFaults = new TreeMap<>();
        for (int row = 0; row < ROWS; row++) {
            int at = row;
            interpreter.run(row, Arrays.stream(columns).mapToLong(c -> c[at]).toArray());
            for (int root = 0; root < roots.size(); root++) {
                int id = roots.get(root);
                long actual = results[root][row];
                if (!Values.same(nodes.type(id), actual, interpreter.value(id))) {
                    firstFaults.computeIfAbsent(id, node -> describe(node, actual, interpreter));
                }
            }
        }
        assertThat(firstFaults).isEmpty();
    }

    private String describe(int id, long actual, Interpreter interpreter) {
        List<String> operands = nodes.get(id).operands().stream()
                .map(operand -> Values.show(nodes.type(operand), interpreter.value(operand)))
                .toList();
        Type type = nodes.type(id);
        return "%s of %s gave %s, not %s%n"
                .formatted(
                        nodes.get(id), operands, Values.show(type, actual), Values.show(type, interpreter.value(id)));
    }
}
