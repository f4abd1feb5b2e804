package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The methods of the JDK that a lambda may call. Some are operations of the expression language. The rest are plain
 * arithmetic, and are inlined from the running JDK's own bytecode or from {@link JdkSubstitutes}. Where that code throws,
 * the exception is later made by calling the real method, so it is Java's own on every version.
 */
final class JdkIntrinsics {
    private static final Map<String, Op> OPERATIONS = operations();

    private final Translation translation;
    private final Nodes nodes;
    private final MathLibrary math;

    /** The user's call of a static method of the JDK. It is made again, for real, to get the exception it throws. */
    record Call(Method method, List<Integer> operands) implements Check.Thrower {
        @Override
        public RuntimeException exception(long[] bits) {
            Object[] arguments = new Object[bits.length];
            Arrays.setAll(
                    arguments,
                    i -> Objects.requireNonNull(Primitive.described(method.getParameterTypes()[i].descriptorString()))
                            .boxed(bits[i]));
            try {
                method.invoke(null, arguments);
                return new IllegalStateException(method + " did not throw for " + Arrays.toString(arguments));
            } catch (ReflectiveOperationException e) {
                return e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
            }
        }
    }

    JdkIntrinsics(Translation translation, MathLibrary math) {
        this.translation = translation;
        this.nodes = translation.nodes;
        this.math = math;
    }

    /** Calls a static method. {@code outer} is null unless the caller is another method of the JDK. */
    Value call(Method method, List<Value> arguments, Branch branch, @Nullable Call outer) {
        Class<?> owner = method.getDeclaringClass();
        Primitive boxed = Primitive.boxedBy(owner);
        if (owner == Objects.class && arguments.size() == 1 && method.getName().equals("requireNonNull")) {
            // javac adds this call as a null check, for example before a bound method reference.
            return translation.heap.using(
                    arguments.get(0),
                    branch,
                    "L",
                    (object, rows) -> object instanceof Value.Reference
                            ? new Value.Reference(translation.heap.present(object))
                            : object);
        }
        if (owner == Objects.class && method.getName().equals("requireNonNull")) {
            int isNull = truth(translation.heap.isNull(arguments.get(0), branch));
            translation.checkThrow(branch, isNull, "java/lang/NullPointerException");
            return isNull == translation.logic.always ? Value.Opaque.THROWN : arguments.get(0);
        }
        if (owner == Objects.class
                && (method.getName().equals("isNull") || method.getName().equals("nonNull"))) {
            int isNull = truth(translation.heap.isNull(arguments.get(0), branch));
            return bool(method.getName().equals("isNull") ? isNull : translation.logic.not(isNull));
        }
        if (arguments.isEmpty() || !arguments.stream().allMatch(Value.Scalar.class::isInstance)) {
            throw Refusal.jdkCall(method, arguments);
        }
        List<Integer> operands = arguments.stream()
                .map(argument -> ((Value.Scalar) argument).node())
                .toList();
        if (boxed != null && method.getName().equals("valueOf")) {
            return new Value.Boxed(boxed, operands.get(0));
        }
        boolean numeric = owner == Math.class
                || owner == StrictMath.class
                || (owner == Objects.class && method.getName().equals("checkIndex"))
                || (boxed != null
                        && (boxed != Primitive.CHAR || method.getName().equals("compare")));
        if (!numeric || !method.getReturnType().isPrimitive()) {
            throw Refusal.jdkCall(method, arguments);
        }
        Op op = OPERATIONS.get(method.getName());
        if (op == null) {
            return translation.inliner.inline(
                    substitute(method), arguments, branch, outer == null ? new Call(method, operands) : outer);
        }
        if (op.isTranscendental() && owner == StrictMath.class) {
            throw new Refusal(
                    "calls " + Members.name(method) + ", whose exact bits a device does not reproduce",
                    "Use Math." + method.getName() + ".");
        }
        return new Value.Scalar(
                apply(op, operands.stream().mapToInt(Integer::intValue).toArray()));
    }

    /** Calls an instance method. The receiver is the first argument. */
    Value onObject(Method method, List<Value> arguments, Branch branch) {
        SymbolicHeap heap = translation.heap;
        Value receiver = arguments.get(0);
        Class<?> type = heap.classOf(receiver);
        Primitive boxed = Primitive.boxedBy(type);
        Primitive result = Primitive.described(method.getReturnType().descriptorString());
        String name = method.getName();
        if (Enum.class.isAssignableFrom(type) && name.equals("ordinal")) {
            return new Value.Scalar(heap.ordinal(receiver));
        } else if (name.equals("equals") && (Enum.class.isAssignableFrom(type) || hasIdentity(receiver, type))) {
            return heap.same(receiver, arguments.get(1), branch);
        } else if (Enum.class.isAssignableFrom(type) && name.equals("compareTo")) {
            return heap.using(
                    heap.cast(arguments.get(1), () -> Enum.class, branch),
                    branch,
                    "I",
                    (other, rows) ->
                            new Value.Scalar(nodes.apply(Op.SUBTRACT, heap.ordinal(receiver), heap.ordinal(other))));
        } else if (boxed != null && !boxed.type.isFloating() && name.equals("equals")) {
            return heap.each(arguments.get(1), branch, "Z", (other, rows) -> boxesEqual(receiver, other, rows));
        } else if (boxed != null && result != null && name.endsWith("Value")) {
            int value = heap.unbox(receiver);
            return new Value.Scalar(result == boxed ? value : new PrimitiveOperators(translation).cast(result, value));
        } else if (boxed != null && (name.equals("isNaN") || name.equals("isInfinite"))) {
            Method test = Members.method(type, name, boxed == Primitive.FLOAT ? "(F)Z" : "(D)Z");
            return call(test, List.of(new Value.Scalar(heap.unbox(receiver))), branch, null);
        }
        throw Refusal.jdkCall(method, arguments);
    }

    /** Whether an object is known to have {@code Object}'s own {@code equals}, as a Kotlin or Scala singleton does. */
    private static boolean hasIdentity(Value object, Class<?> type) {
        return !(object instanceof Value.Item)
                && Members.method(type, "equals", "(Ljava/lang/Object;)Z").getDeclaringClass() == Object.class;
    }

    private Value boxesEqual(Value box, Value other, Branch branch) {
        SymbolicHeap heap = translation.heap;
        Class<?> type = heap.classOf(box);
        int alike = truth(heap.isInstance(other, () -> type, branch));
        if (alike == translation.logic.never) {
            return bool(alike);
        }
        int number = heap.unbox(heap.cast(other, () -> type, branch.side(translation.logic, alike)));
        return bool(translation.logic.and(alike, nodes.apply(Op.EQUAL, heap.unbox(box), number)));
    }

    private int truth(Value bool) {
        return translation.logic.isTrue(((Value.Scalar) bool).node());
    }

    private Value bool(int condition) {
        return new Value.Scalar(translation.logic.asInt(condition));
    }

    private int apply(Op op, int[] operands) {
        if (op == Op.POW && operands[1] == nodes.constant(2.0)) {
            // HotSpot also computes pow(x, 2) as x * x, so the bits are Java's.
            return nodes.apply(Op.MULTIPLY, operands[0], operands[0]);
        }
        if (op.isTranscendental()
                && nodes.get(operands[0]) instanceof Node.Constant first
                && nodes.get(operands[operands.length - 1]) instanceof Node.Constant last) {
            return nodes.constant(Type.DOUBLE, math.fold(op, first.bits(), last.bits()));
        }
        return nodes.apply(op, operands);
    }

    private static Method substitute(Method method) {
        try {
            return JdkSubstitutes.class.getDeclaredMethod(method.getName(), method.getParameterTypes());
        } catch (NoSuchMethodException e) {
            return method;
        }
    }

    private static Map<String, Op> operations() {
        Map<String, Op> operations = new HashMap<>(Map.of(
                "IEEEremainder", Op.IEEE_REMAINDER,
                "multiplyHigh", Op.MULTIPLY_HIGH,
                "bitCount", Op.BIT_COUNT,
                "numberOfLeadingZeros", Op.LEADING_ZEROS,
                "floatToRawIntBits", Op.REINTERPRET,
                "intBitsToFloat", Op.REINTERPRET,
                "doubleToRawLongBits", Op.REINTERPRET,
                "longBitsToDouble", Op.REINTERPRET));
        Stream.concat(
                        Stream.of(Op.ABS, Op.MIN, Op.MAX, Op.SQRT, Op.FMA, Op.FLOOR, Op.CEIL, Op.RINT),
                        Arrays.stream(Op.values()).filter(Op::isTranscendental))
                .forEach(op -> operations.put(op.name().toLowerCase(Locale.ROOT), op));
        return Map.copyOf(operations);
    }
}
