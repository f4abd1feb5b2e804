package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Writes a loop with the Vector API. Its vectors all have as many lanes as its widest type, and it has only casts
 * and the operations that {@link #writes} accepts, whose results the API defines as Java's. The rows are a whole
 * number of vectors.
 */
final class VectorLoopWriter extends LoopWriter {
    private static final Map<Op, String> OPERATORS = Map.ofEntries(
            Map.entry(Op.ADD, "ADD"),
            Map.entry(Op.SUBTRACT, "SUB"),
            Map.entry(Op.MULTIPLY, "MUL"),
            Map.entry(Op.DIVIDE, "DIV"),
            Map.entry(Op.NEGATE, "NEG"),
            Map.entry(Op.ABS, "ABS"),
            Map.entry(Op.MIN, "MIN"),
            Map.entry(Op.MAX, "MAX"),
            Map.entry(Op.SQRT, "SQRT"),
            Map.entry(Op.FMA, "FMA"),
            Map.entry(Op.AND, "AND"),
            Map.entry(Op.OR, "OR"),
            Map.entry(Op.XOR, "XOR"),
            Map.entry(Op.SHIFT_LEFT, "LSHL"),
            Map.entry(Op.SHIFT_RIGHT, "ASHR"),
            Map.entry(Op.SHIFT_RIGHT_UNSIGNED, "LSHR"));

    private final int lanes;
    private final Class<?> species = VectorApi.type("VectorSpecies");
    private final Class<?> anyVector = VectorApi.type("Vector");
    private final Map<Integer, Local> vectors = new HashMap<>();
    private final List<Local> flags = new ArrayList<>();

    VectorLoopWriter(LoopCode loop) {
        super(loop, new Assembler<>(Loop.class));
        lanes = nodes.stream()
                .mapToInt(node -> VectorApi.lanes(node.type()))
                .min()
                .orElseThrow();
    }

    static boolean writes(Op op) {
        return op == Op.REINTERPRET || OPERATORS.containsKey(op);
    }

    @Override
    int open() {
        for (Node node : nodes) {
            for (int operand : vectorOperands(node)) {
                boolean uniform = nodes.get(operand) instanceof Node.Constant || arguments.containsKey(operand);
                if (uniform && !vectors.containsKey(operand)) {
                    vectors.put(operand, broadcast(type(operand), () -> pushScalar(operand)));
                }
            }
        }
        loop.flags().forEach(flag -> flags.add(broadcast(type(flag), () -> code.push(type(flag), 0))));
        return lanes;
    }

    @Override
    void iteration() {

        for (int id = 0; id < nodes.size(); id++) {
            Class<?> vector = VectorApi.vector(type(id));
            if (nodes.get(id) instanceof Node.Input input) {
                VectorApi.species(code, input.type(), lanes);
                pushPlace(input.column());
                code.call(
                        vector, "fromArray", species, arrays.get(input.column()).type(), int.class);
                vectors.put(id, code.declare(vector));
            } else if (nodes.get(id) instanceof Node.Apply apply) {
                apply(apply);
                vectors.put(id, code.declare(vector));
            }
        }
        for (LoopCode.Store store : loop.stores()) {
            Local value = vector(store.node());
            code.load(value);
            pushPlace(store.array());
            code.call(value.type(), "intoArray", arrays.get(store.array()).type(), int.class);
        }
        for (int flag = 0; flag < flags.size(); flag++) {
            Local raised = flags.get(flag);
            int node = loop.flags().get(flag);
            code.load(vector(node));
            VectorApi.loadCarried(code, raised, type(node), lanes);
            code.call(raised.type(), "or", anyVector);
            code.store(raised);
        }
    }

    @Override
    void pushFlag(int flag) {
        VectorApi.loadCarried(code, flags.get(flag), type(loop.flags().get(flag)), lanes);
        code.getStatic(VectorApi.type("VectorOperators"), "OR");
        code.call(flags.get(flag).type(), "reduceLanes", VectorApi.type("VectorOperators$Associative"));
        Instructions.convert(code, type(loop.flags().get(flag)), Type.LONG);
    }

    private void apply(Node.Apply apply) {
        Local first = vector(apply.operands().get(0));
        code.load(first);
        if (apply.op() == Op.REINTERPRET) {
            code.call(anyVector, "reinterpretAs" + VectorApi.capitalised(apply.type()) + "s");
            return;
        } else if (apply.op() == Op.CAST) {
            cast(type(apply.operands().get(0)), apply.type());
            return;
        }
        code.getStatic(VectorApi.type("VectorOperators"), Objects.requireNonNull(OPERATORS.get(apply.op())));
        String arity =
                List.of("Unary", "Binary", "Ternary").get(apply.operands().size() - 1);
        List<Class<?>> parameters = new ArrayList<>(List.of(VectorApi.type("VectorOperators$" + arity)));
        for (int operand : apply.operands().subList(1, apply.operands().size())) {
            if (apply.op().shifts()) {
                pushScalar(operand);
                Instructions.convert(code, Type.INT, apply.type());
                parameters.add(Assembler.primitive(apply.type()));
            } else {
                code.load(vector(operand));
                parameters.add(anyVector);
            }
        }
        code.call(first.type(), "lanewise", parameters.toArray(Class<?>[]::new));
    }

    private void cast(Type from, Type to) {
        code.getStatic(
                VectorApi.type("VectorOperators"),
                from.name().charAt(0) + "2" + to.name().charAt(0));
        VectorApi.species(code, to, lanes);
        code.push(0);
        code.call(anyVector, "convertShape", VectorApi.type("VectorOperators$Conversion"), species, int.class);
        code.cast(VectorApi.vector(to));
    }

    /** A shift's distance is the same in every lane, and stays a scalar. */
    private static List<Integer> vectorOperands(Node node) {
        return node instanceof Node.Apply apply && apply.op().shifts()
                ? node.operands().subList(0, 1)
                : node.operands();
    }

    private Local broadcast(Type type, Runnable scalar) {
        VectorApi.species(code, type, lanes);
        scalar.run();
        code.call(VectorApi.vector(type), "broadcast", species, Assembler.primitive(type));
        return code.declare(VectorApi.vector(type));
    }

    private void pushScalar(int id) {
        if (nodes.get(id) instanceof Node.Constant constant) {
            code.push(constant.type(), constant.bits());
        } else {
            code.load(Objects.requireNonNull(arguments.get(id)));
        }
    }

    private Local vector(int id) {
        return Objects.requireNonNull(vectors.get(id));
    }

    private Type type(int id) {
        return nodes.get(id).type();
    }
}
