package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a translation to the lambda itself, on made-up rows. A class file is not the code that runs once a debugger
 * or an agent has changed the class, and nothing else shows that.
 *
 * <p>It must never fail a right translation. So it uses the expression as written, with {@link Math}'s own functions, and
 * passes over whatever may differ for another reason. Any thread may use it.
 */
final class Trial {
    /** Another thread may be writing to a captured array, so a difference counts only if it stays. */
    private static final int REPEATS = 8;

    /** HotSpot gives a transcendental function the same bits in every tier, but Java does not promise that. */
    private static final double TOLERANCE = 1e-12;

    private final Signature signature;
    private final LambdaCall call;
    private final List<TrialRow> rows;

    Trial(Class<?> lambda, Signature signature, List<ItemColumn> columns) {
        this.signature = signature;
        this.call = new LambdaCall(lambda, signature);
        this.rows = IntStream.range(0, TrialValues.ROWS)
                .mapToObj(row -> TrialRow.of(row, signature, columns))
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * Describes the first difference within so many rows, or returns null if there is none.
     *
     * @param rebound gives the expression with the captured values as they are by then, or null if it no longer fits them
     */
    @Nullable
    String difference(Object lambda, Expression expression, int limit, Supplier<@Nullable Expression> rebound) {
        for (TrialRow row : rows.subList(0, Math.min(limit, rows.size()))) {
            String difference = difference(lambda, expression.asWritten(), row);
            for (int i = 0; i < REPEATS && difference != null; i++) {
                Expression again = rebound.get();
                if (again == null || !difference.equals(difference(lambda, again.asWritten(), row))) {
                    difference = null;
                }
            }
            if (difference != null) {
                return difference;
            }
        }
        return null;
    }

    private @Nullable String difference(Object lambda, Expression code, TrialRow row) {
        Interpreter interpreter = new Interpreter(code.nodes(), code.captures());
        interpreter.run(
                row.position(), row.columns().stream().mapToLong(bits -> bits).toArray());
        // The way to a throw was not translated, and may log or count.
        if (code.checks().stream().anyMatch(check -> interpreter.value(check.failed()) != 0)) {
            return null;
        }
        String outcome;
        try {
            Object result = call.invoke(lambda, row.arguments().toArray());
            if (result != null && agrees(TrialRow.bits(signature.result(), result), code, interpreter)) {
                return null;
            }
            outcome = "gives " + result;
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof LinkageError || e.getCause() instanceof VirtualMachineError) {
                return null;
            }
            outcome = "throws " + e.getTargetException().getClass().getName();
        } catch (ReflectiveOperationException closed) {
            return null;
        }
        return readsBitsOfNaN(code, interpreter)
                ? null
                : "for " + describe(row) + " it " + outcome + ", but its class files give "
                        + describe(code, interpreter);
    }

    private static boolean agrees(List<Long> expected, Expression code, Interpreter interpreter) {
        for (int i = 0; i < expected.size(); i++) {
            int node = code.results().get(i);
            Type type = code.nodes().get(node).type();
            long bits = interpreter.value(node);
            if (bits != expected.get(i)
                    && !(type.isFloating()
                            && isClose(Arithmetic.real(type, bits), Arithmetic.real(type, expected.get(i))))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isClose(double a, double b) {
        return Double.isFinite(a) ? Math.abs(a - b) <= TOLERANCE * Math.abs(a) : Double.compare(a, b) == 0;
    }

    /** Java does not say which NaN an operation gives, and {@code copySign} or raw bits can tell them apart. */
    private static boolean readsBitsOfNaN(Expression code, Interpreter interpreter) {
        return code.nodes().stream()
                .filter(node -> node instanceof Node.Apply apply && apply.op() == Op.REINTERPRET)
                .map(node -> node.operands().get(0))
                .anyMatch(operand -> {
                    Type type = code.nodes().get(operand).type();
                    return type.isFloating() && Double.isNaN(Arithmetic.real(type, interpreter.value(operand)));
                });
    }

    /** An item's own {@code toString} is the user's code, so its class stands for it. */
    private String describe(TrialRow row) {
        return signature.takesItem()
                ? "a made-up " + row.arguments().get(0).getClass().getSimpleName()
                : list(row.arguments());
    }

    private static String describe(Expression code, Interpreter interpreter) {
        return list(code.results().stream()
                .map(node ->
                        Primitive.valueOf(code.nodes().get(node).type().name()).boxed(interpreter.value(node)))
                .toList());
    }

    private static String list(List<Object> values) {
        return values.size() == 1 ? values.get(0).toString() : values.toString();
    }
}
