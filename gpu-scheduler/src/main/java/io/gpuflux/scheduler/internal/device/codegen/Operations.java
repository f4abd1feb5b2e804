package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Locale;

/** Spells each {@link Op} at one width: as C's own operator where that means what Java's does, or else as a call. */
final class Operations {
    private final int width;
    private final HelperLibrary library;

    Operations(int width, HelperLibrary library) {
        this.width = width;
        this.library = library;
    }

    /**
     * Returns the expression of an operation.
     *
     * @param type the type of the result
     * @param from the type of the first operand
     */
    String apply(Op op, Type type, Type from, List<String> operands) {
        String first = operands.get(0);
        return switch (op) {
            case ADD -> arithmetic(op, " + ", type, operands);
            case SUBTRACT -> arithmetic(op, " - ", type, operands);
            case MULTIPLY -> arithmetic(op, " * ", type, operands);
            case DIVIDE -> arithmetic(op, " / ", type, operands);
            case REMAINDER -> call(type.isFloating() ? "fmod" : "remainder", type, operands);
            case IEEE_REMAINDER -> call("remainder", type, operands);
            case NEGATE -> type.isFloating() ? "-" + first : call(op, type, operands);
            case AND -> String.join(" & ", operands);
            case OR -> String.join(" | ", operands);
            case XOR -> String.join(" ^ ", operands);
            case NOT -> "~" + first;
            case EQUAL -> String.join(" == ", operands);
            case NOT_EQUAL -> String.join(" != ", operands);
            case LESS -> String.join(" < ", operands);
            case LESS_OR_EQUAL -> String.join(" <= ", operands);
            case SELECT, USUALLY -> first + " ? " + operands.get(1) + " : " + operands.get(2);
            case REINTERPRET -> "as_" + ClTypes.name(type, width) + "(" + first + ")";
            case CAST -> call("to_" + type.keyword(), from, operands);
            default -> call(op, from, operands);
        };
    }

    private String arithmetic(Op op, String operator, Type type, List<String> operands) {
        return type.isFloating() ? String.join(operator, operands) : call(op, type, operands);
    }

    private String call(Op op, Type type, List<String> operands) {
        return call(op.name().toLowerCase(Locale.ROOT), type, operands);
    }

    private String call(String name, Type type, List<String> operands) {
        return library.use(new Helper(name, type, width)) + "(" + String.join(", ", operands) + ")";
    }
}
