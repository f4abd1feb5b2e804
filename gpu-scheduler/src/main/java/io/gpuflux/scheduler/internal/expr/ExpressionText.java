package io.gpuflux.scheduler.internal.expr;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes an expression in Java's notation. Shared or long parts get a line of their own, so the text stays linear. */
public final class ExpressionText {
    private static final int LONGEST_INLINE = 80;
    private static final Map<Op, String> INFIX = Map.ofEntries(
            Map.entry(Op.ADD, "+"),
            Map.entry(Op.SUBTRACT, "-"),
            Map.entry(Op.MULTIPLY, "*"),
            Map.entry(Op.DIVIDE, "/"),
            Map.entry(Op.REMAINDER, "%"),
            Map.entry(Op.AND, "&"),
            Map.entry(Op.OR, "|"),
            Map.entry(Op.XOR, "^"),
            Map.entry(Op.SHIFT_LEFT, "<<"),
            Map.entry(Op.SHIFT_RIGHT, ">>"),
            Map.entry(Op.SHIFT_RIGHT_UNSIGNED, ">>>"),
            Map.entry(Op.EQUAL, "=="),
            Map.entry(Op.NOT_EQUAL, "!="),
            Map.entry(Op.LESS, "<"),
            Map.entry(Op.LESS_OR_EQUAL, "<="));

    private final Expression expression;
    private final List<String> columns;
    private final String[] texts;
    private final boolean[] compound;

    private ExpressionText(Expression expression, List<String> columns) {
        this.expression = expression;
        this.columns = columns;
        this.texts = new String[expression.nodes().size()];
        this.compound = new boolean[texts.length];
    }

    /** Returns lines of text, of which the last has the results after a prefix. */
    public static String of(Expression expression, List<String> columns, String prefix) {
        return new ExpressionText(expression, columns).lines(prefix);
    }

    private String lines(String prefix) {
        List<Node> nodes = expression.nodes();
        int[] uses = new int[nodes.size()];
        nodes.forEach(node -> node.operands().forEach(operand -> uses[operand]++));
        StringBuilder lines = new StringBuilder();
        int named = 0;
        for (int id = 0; id < texts.length; id++) {
            texts[id] = text(id);
            boolean shared = uses[id] > 1 && !nodes.get(id).operands().isEmpty();
            if (shared || (uses[id] > 0 && texts[id].length() > LONGEST_INLINE)) {
                String name = "t" + named++;
                lines.append(name + " = " + texts[id] + "\n");
                texts[id] = name;
                compound[id] = false;
            }
        }
        for (Check check : expression.checks()) {
            lines.append("throw if " + texts[check.failed()] + "\n");
        }
        return lines
                + expression.results().stream().map(id -> texts[id]).collect(Collectors.joining(", ", prefix, "\n"));
    }

    private String text(int id) {
        Node node = expression.nodes().get(id);
        if (node instanceof Node.Input input) {
            return columns.get(input.column());
        } else if (node instanceof Node.Constant constant) {
            return literal(constant.type(), constant.bits());
        } else if (node instanceof Node.Argument argument) {
            return literal(argument.type(), expression.captures().scalar(argument.slot()));
        } else if (node instanceof Node.Lookup lookup) {
            return "table" + lookup.table() + "[" + texts[lookup.index()] + "]";
        } else if (node instanceof Node.Apply apply) {
            compound[id] = apply.op().selects() || apply.op() == Op.NEGATE || INFIX.containsKey(apply.op());
            return operation(apply);
        }
        return "i";
    }

    private String operation(Node.Apply apply) {
        List<String> operands = apply.operands().stream()
                .map(operand -> compound[operand] ? "(" + texts[operand] + ")" : texts[operand])
                .toList();
        return switch (apply.op()) {
            case SELECT, USUALLY -> operands.get(0) + " ? " + operands.get(1) + " : " + operands.get(2);
            case CAST -> "(" + apply.type().keyword() + ") " + operands.get(0);
            case NEGATE -> "-" + operands.get(0);
            case NOT -> (apply.type() == Type.BOOLEAN ? "!" : "~") + operands.get(0);
            default ->
                INFIX.containsKey(apply.op())
                        ? String.join(" " + INFIX.get(apply.op()) + " ", operands)
                        : apply.op().name().toLowerCase(Locale.ROOT)
                                + apply.operands().stream()
                                        .map(operand -> texts[operand])
                                        .collect(Collectors.joining(", ", "(", ")"));
        };
    }

    private static String literal(Type type, long bits) {
        return switch (type) {
            case BOOLEAN -> String.valueOf(bits != 0);
            case INT -> String.valueOf(bits);
            case LONG -> bits + "L";
            case FLOAT -> (float) Arithmetic.real(type, bits) + "f";
            case DOUBLE -> String.valueOf(Arithmetic.real(type, bits));
        };
    }
}
