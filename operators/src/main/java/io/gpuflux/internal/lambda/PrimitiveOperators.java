package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/** Java's operators, casts and comparisons on primitives. The lists here are in the order of the opcodes. */
final class PrimitiveOperators {
    private static final List<Op> ARITHMETIC = List.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.REMAINDER);
    private static final List<Op> SHIFTS = List.of(Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.SHIFT_RIGHT_UNSIGNED);
    private static final List<Op> BITWISE = List.of(Op.AND, Op.OR, Op.XOR);

    /** On floats, these give the same float whether computed in single precision or in double and then rounded. */
    private static final Set<Op> NARROWABLE = Set.of(
            Op.ADD,
            Op.SUBTRACT,
            Op.MULTIPLY,
            Op.DIVIDE,
            Op.SQRT,
            Op.ABS,
            Op.NEGATE,
            Op.MIN,
            Op.MAX,
            Op.FLOOR,
            Op.CEIL,
            Op.RINT);

    private final Translation translation;
    private final Logic logic;
    private final Nodes nodes;

    PrimitiveOperators(Translation translation) {
        this.translation = translation;
        this.logic = translation.logic;
        this.nodes = translation.nodes;
    }

    /** Pops the operands of an instruction from {@code iadd} to {@code dcmpg}, and returns its result. */
    Value apply(int opcode, StackFrame frame) {
        int last = frame.popNode();
        if (opcode >= Opcodes.LCMP) {
            return new Value.Comparison(frame.popNode(), last, opcode == Opcodes.FCMPG || opcode == Opcodes.DCMPG);
        } else if (opcode >= Opcodes.I2L) {
            return new Value.Scalar(cast(converted(opcode), last));
        } else if (opcode >= Opcodes.IAND) {
            return new Value.Scalar(logic.bitwise(BITWISE.get((opcode - Opcodes.IAND) / 2), frame.popNode(), last));
        } else if (opcode >= Opcodes.ISHL) {
            return new Value.Scalar(nodes.apply(SHIFTS.get((opcode - Opcodes.ISHL) / 2), frame.popNode(), last));
        } else if (opcode >= Opcodes.INEG) {
            return new Value.Scalar(nodes.apply(Op.NEGATE, last));
        }
        if (opcode >= Opcodes.IDIV && !nodes.type(last).isFloating()) {
            int byZero = logic.equal(last, nodes.constant(nodes.type(last), 0));
            translation.check(frame.branch, byZero, details -> new ArithmeticException("/ by zero"), List.of());
        }
        return new Value.Scalar(nodes.apply(ARITHMETIC.get((opcode - Opcodes.IADD) / 4), frame.popNode(), last));
    }

    /** Pops the operands of a jump from {@code ifeq} to {@code if_icmple}, and returns the condition for taking it. */
    int condition(int opcode, StackFrame frame) {
        Value top = frame.pop();
        Value.Comparison operands;
        if (top instanceof Value.Comparison comparison) {
            operands = comparison;
        } else if (opcode >= Opcodes.IF_ICMPEQ) {
            operands = new Value.Comparison(frame.popNode(), ((Value.Scalar) top).node(), true);
        } else {
            operands = new Value.Comparison(((Value.Scalar) top).node(), nodes.constant(0), true);
        }
        int a = operands.left();
        int b = operands.right();
        // Both groups of jumps run ==, !=, <, >=, >, <=, so each odd one is the opposite of the one before it.
        int relation = (opcode - Opcodes.IFEQ) % 6;
        int even = switch (relation / 2) {
            case 0 -> logic.equal(a, b);
            case 1 ->
                operands.nanIsGreater() ? nodes.apply(Op.LESS, a, b) : logic.not(nodes.apply(Op.LESS_OR_EQUAL, b, a));
            default ->
                operands.nanIsGreater() ? logic.not(nodes.apply(Op.LESS_OR_EQUAL, a, b)) : nodes.apply(Op.LESS, b, a);
        };
        return relation % 2 == 0 ? even : logic.not(even);
    }

    /** Applies Java's cast to a number. */
    int cast(Primitive to, int value) {
        return switch (to) {
            case BYTE -> signExtend(value, Byte.SIZE);
            case SHORT -> signExtend(value, Short.SIZE);
            case CHAR -> nodes.apply(Op.AND, nodes.cast(Type.INT, value), nodes.constant(Character.MAX_VALUE));
            case FLOAT -> toFloat(value);
            default -> nodes.cast(to.type, value);
        };
    }

    private static Primitive converted(int opcode) {
        return switch (opcode) {
            case Opcodes.I2B -> Primitive.BYTE;
            case Opcodes.I2S -> Primitive.SHORT;
            case Opcodes.I2C -> Primitive.CHAR;
            case Opcodes.L2I, Opcodes.F2I, Opcodes.D2I -> Primitive.INT;
            case Opcodes.I2L, Opcodes.F2L, Opcodes.D2L -> Primitive.LONG;
            case Opcodes.I2F, Opcodes.L2F, Opcodes.D2F -> Primitive.FLOAT;
            default -> Primitive.DOUBLE;
        };
    }

    private int signExtend(int value, int bits) {
        int distance = nodes.constant(Integer.SIZE - bits);
        return nodes.apply(Op.SHIFT_RIGHT, nodes.apply(Op.SHIFT_LEFT, nodes.cast(Type.INT, value), distance), distance);
    }

    /** Math has most functions for doubles only, so {@code (float) Math.exp(x)} is how Java spells the float one. */
    private int toFloat(int value) {
        if (nodes.get(value) instanceof Node.Apply apply
                && apply.type() == Type.DOUBLE
                && (apply.op().isTranscendental() || NARROWABLE.contains(apply.op()))) {
            int[] floats = apply.operands().stream().mapToInt(this::exactFloat).toArray();
            if (Arrays.stream(floats).noneMatch(operand -> operand == Node.NONE)) {
                return nodes.apply(apply.op(), floats);
            }
        }
        return nodes.cast(Type.FLOAT, value);
    }

    /** Returns a float node equal to a double node that is a constant or a widened float, or else {@code NONE}. */
    private int exactFloat(int value) {
        Node node = nodes.get(value);
        if (node instanceof Node.Constant constant) {
            double real = Double.longBitsToDouble(constant.bits());
            return (float) real == real ? nodes.constant((float) real) : Node.NONE;
        }
        boolean widened = node instanceof Node.Apply apply
                && apply.op() == Op.CAST
                && nodes.type(apply.operands().get(0)) == Type.FLOAT;
        return widened ? node.operands().get(0) : Node.NONE;
    }
}
