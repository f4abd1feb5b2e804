package io.gpuflux.scheduler.internal.jvm.codegen;

import static io.gpuflux.scheduler.internal.jvm.codegen.Assembler.primitive;

import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.Collections;
import java.util.Locale;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** The bytecode for each operation, whose operands are on the stack. */
final class Instructions {
    private Instructions() {}

    /** Returns the type that an operation is computed in: {@code Math} has most functions for doubles alone. */
    static Type workingType(Op op, Type type) {
        return switch (op) {
            case SQRT, FLOOR, CEIL, RINT, IEEE_REMAINDER -> Type.DOUBLE;
            default -> op.isTranscendental() ? Type.DOUBLE : type;
        };
    }

    /** Writes any operation that needs no jump. Its first operand has the type {@code from}. */
    static void apply(Assembler<?> code, Op op, Type from, Type to, int operands) {
        Class<?> type = primitive(from);
        Class<?>[] signature = Collections.nCopies(operands, type).toArray(Class<?>[]::new);
        Class<?> integerMethods = from == Type.LONG ? Long.class : Integer.class;
        switch (op) {
            case ADD -> code.op(type, Opcodes.IADD);
            case SUBTRACT -> code.op(type, Opcodes.ISUB);
            case MULTIPLY -> code.op(type, Opcodes.IMUL);
            case DIVIDE, REMAINDER -> {
                if (from.isFloating()) {
                    code.op(type, op == Op.DIVIDE ? Opcodes.IDIV : Opcodes.IREM);
                } else {
                    divideOrZero(code, from, op == Op.DIVIDE ? Opcodes.IDIV : Opcodes.IREM);
                }
            }
            case NEGATE -> code.op(type, Opcodes.INEG);
            case AND -> code.op(type, Opcodes.IAND);
            case OR -> code.op(type, Opcodes.IOR);
            case XOR -> code.op(type, Opcodes.IXOR);
            case NOT -> {
                code.push(from, -1);
                code.op(type, Opcodes.IXOR);
            }
            case SHIFT_LEFT -> code.op(type, Opcodes.ISHL);
            case SHIFT_RIGHT -> code.op(type, Opcodes.ISHR);
            case SHIFT_RIGHT_UNSIGNED -> code.op(type, Opcodes.IUSHR);
            case BIT_COUNT -> code.call(integerMethods, "bitCount", type);
            case LEADING_ZEROS -> code.call(integerMethods, "numberOfLeadingZeros", type);
            case CAST -> convert(code, from, to);
            case REINTERPRET -> reinterpret(code, from);
            case MULTIPLY_HIGH -> code.call(Math.class, "multiplyHigh", signature);
            case IEEE_REMAINDER -> code.call(Math.class, "IEEEremainder", signature);
            default -> code.call(Math.class, op.name().toLowerCase(Locale.ROOT), signature);
        }
    }

    /** Jumps if a comparison has the given outcome. */
    static void compare(Assembler<?> code, Op op, Type type, boolean outcome, Label target) {
        int againstZero = switch (op) {
            case EQUAL -> outcome ? Opcodes.IFEQ : Opcodes.IFNE;
            case NOT_EQUAL -> outcome ? Opcodes.IFNE : Opcodes.IFEQ;
            case LESS -> outcome ? Opcodes.IFLT : Opcodes.IFGE;
            default -> outcome ? Opcodes.IFLE : Opcodes.IFGT;
        };
        if (type == Type.INT) {
            code.jump(againstZero + Opcodes.IF_ICMPEQ - Opcodes.IFEQ, target);
        } else {
            // These forms take a NaN as greater, so it is neither less nor equal.
            code.op(type == Type.LONG ? Opcodes.LCMP : type == Type.FLOAT ? Opcodes.FCMPG : Opcodes.DCMPG);
            code.jump(againstZero, target);
        }
    }

    /** Writes Java's cast, or nothing if the stack holds both types alike. */
    static void convert(Assembler<?> code, Type from, Type to) {
        // The twelve conversions are numbered by source and then by target, each in the order int, long, float, double.
        int source = rank(from);
        int target = rank(to);
        if (source != target) {
            code.op(Opcodes.I2L + 3 * source + (target > source ? target - 1 : target));
        }
    }

    /** Turns a value into a long of its bits, as {@link Type} defines them. */
    static void toBits(Assembler<?> code, Type type) {
        if (type.isFloating()) {
            reinterpret(code, type);
        }
        convert(code, carrier(type), Type.LONG);
    }

    /** Turns a long of bits, as {@link Type} defines them, into a value. */
    static void fromBits(Assembler<?> code, Type type) {
        convert(code, Type.LONG, carrier(type));
        if (type.isFloating()) {
            reinterpret(code, carrier(type));
        }
    }

    private static void divideOrZero(Assembler<?> code, Type type, int intOpcode) {
        Assembler.Local divisor = code.declare(primitive(type));
        Assembler.Local dividend = code.declare(primitive(type));
        Label zero = new Label();
        Label done = new Label();
        code.load(divisor);
        code.push(type, 0);
        compare(code, Op.EQUAL, type, true, zero);
        code.load(dividend, divisor);
        code.op(primitive(type), intOpcode);
        code.jump(Opcodes.GOTO, done);
        code.mark(zero);
        code.push(type, 0);
        code.mark(done);
    }

    private static void reinterpret(Assembler<?> code, Type from) {
        switch (from) {
            case BOOLEAN, INT -> code.call(Float.class, "intBitsToFloat", int.class);
            case LONG -> code.call(Double.class, "longBitsToDouble", long.class);
            case FLOAT -> code.call(Float.class, "floatToRawIntBits", float.class);
            case DOUBLE -> code.call(Double.class, "doubleToRawLongBits", double.class);
        }
    }

    private static Type carrier(Type type) {
        return type == Type.LONG || type == Type.DOUBLE ? Type.LONG : Type.INT;
    }

    private static int rank(Type type) {
        return switch (type) {
            case BOOLEAN, INT -> 0;
            case LONG -> 1;
            case FLOAT -> 2;
            case DOUBLE -> 3;
        };
    }
}
