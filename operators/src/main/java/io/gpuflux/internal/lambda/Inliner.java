package io.gpuflux.internal.lambda;

import io.gpuflux.Live;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Inlines calls. The class of a receiver that the lambda captured or made is known, and so is the method that a call runs. An item's are left to {@link ItemHeap}. */
final class Inliner {
    private final Translation translation;
    private final SymbolicHeap heap;
    private List<StackTraceElement> entry = List.of();

    Inliner(Translation translation) {
        this.translation = translation;
        this.heap = translation.heap;
    }

    /** Returns the first line of the lambda's own method, for error messages. It is empty until that is found. */
    List<StackTraceElement> entry() {
        return entry;
    }

    /** Calls an instance method. The receiver is the first argument. */
    Value virtual(Method declared, List<Value> arguments, Branch branch) {
        return heap.using(
                arguments.get(0),
                branch,
                declared.getReturnType().descriptorString(),
                (receiver, rows) -> dispatch(
                        declared,
                        Stream.concat(Stream.of(receiver), arguments.stream().skip(1))
                                .toList(),
                        rows));
    }

    private Value dispatch(Method declared, List<Value> arguments, Branch branch) {
        if (arguments.get(0) instanceof Value.Item) {
            noteEntry(declared);
            return translation.items.call(declared, arguments, branch);
        }
        Method method = Members.override(declared, heap.classOf(arguments.get(0)));
        if (method.getDeclaringClass().isHidden() && method.getDeclaringClass().isSynthetic()) {
            return lambda(method, arguments, branch);
        } else if (method.getDeclaringClass() == Live.class && !method.getName().equals("get")) {
            throw new Refusal(
                    "calls Live." + method.getName() + ", where a kernel can only get the value",
                    "Set it from outside, or keep state with fusedScan.");
        } else if (method.getDeclaringClass() == LiveCell.class) {
            // Live.get has been inlined as far as this call.
            return heap.read(new Access.Current(heap.present(arguments.get(0))), "L");
        }
        // An error message should name the interface that the user called, and not the JDK's class behind it.
        return Members.isJdk(method.getDeclaringClass())
                ? translation.intrinsics.onObject(declared, arguments, branch)
                : direct(method, arguments, branch, null);
    }

    /** Calls a method without virtual dispatch. {@code jdkCall} is null unless the caller is the JDK's own code. */
    Value direct(Method method, List<Value> arguments, Branch branch, JdkIntrinsics.@Nullable Call jdkCall) {
        noteEntry(method);
        return Members.isJdk(method.getDeclaringClass())
                ? translation.intrinsics.call(method, arguments, branch, jdkCall)
                : inline(method, arguments, branch, jdkCall);
    }

    Value inline(Executable method, List<Value> arguments, Branch branch, JdkIntrinsics.@Nullable Call jdkCall) {
        if ((method.getModifiers() & (Modifier.NATIVE | Modifier.ABSTRACT)) != 0) {
            throw new Refusal(
                    "calls " + Members.name(method) + ", which has no bytecode",
                    "Write it in Java, or move it to an ordinary map.");
        }
        Invocation invocation = new Invocation(translation, method, arguments, jdkCall);
        if (translation.stack.stream().anyMatch(invocation::repeats)) {
            throw new Refusal(
                    "calls " + Members.name(method) + " recursively", "Write it as a loop with a known trip count.");
        }
        if (translation.stack.size() == TranslationBudget.MAX_CALL_DEPTH) {
            throw new TranslationBudget.Exceeded("nests calls more than " + TranslationBudget.MAX_CALL_DEPTH + " deep");
        }
        if (translation.stack.isEmpty() && invocation.isUsers()) {
            entry = List.of(invocation.place());
        }
        return invocation.run(branch);
    }

    private void noteEntry(Method method) {
        if (entry.isEmpty()) {
            entry = List.of(new StackTraceElement(method.getDeclaringClass().getName(), method.getName(), null, -1));
        }
    }

    /** Does what the class that the JVM generated for a lambda does, since that class has no file to read. */
    private Value lambda(Method called, List<Value> arguments, Branch branch) {
        Class<?> type = called.getDeclaringClass();
        int description =
                translation.captured.read(new Access.Description(heap.present(arguments.get(0)), writeReplace(type)));
        SerializedLambda lambda = (SerializedLambda) translation.captured.object(description);
        int kind = lambda.getImplMethodKind();
        boolean constructs = kind == MethodHandleInfo.REF_newInvokeSpecial;
        List<String> wanted =
                new ArrayList<>(kind == MethodHandleInfo.REF_invokeStatic || constructs ? List.of() : List.of("L"));
        wanted.addAll(Members.parameters(lambda.getImplMethodSignature()));
        List<Value> passed = new ArrayList<>();
        for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
            passed.add(heap.read(new Access.Variable(description, i), wanted.get(i)));
        }
        for (int i = 1; i < arguments.size(); i++) {
            passed.add(adapt(arguments.get(i), called.getParameterTypes()[i - 1], wanted.get(passed.size()), branch));
        }
        Class<?> owner = Members.load(lambda.getImplClass(), type);
        if (constructs) {
            Value record = translation.locals.newRecord(owner, branch);
            passed.add(0, record);
            inline(Members.constructor(owner, lambda.getImplMethodSignature()), passed, branch, null);
            return record;
        }
        Method target = Members.method(owner, lambda.getImplMethodName(), lambda.getImplMethodSignature());
        Value result = kind == MethodHandleInfo.REF_invokeStatic || kind == MethodHandleInfo.REF_invokeSpecial
                ? direct(target, passed, branch, null)
                : virtual(target, passed, branch);
        return adapt(result, target.getReturnType(), called.getReturnType().descriptorString(), branch);
    }

    private static Method writeReplace(Class<?> lambda) {
        try {
            return Members.open(lambda.getDeclaredMethod("writeReplace"), lambda);
        } catch (NoSuchMethodException e) {
            throw new Refusal(
                    "calls a lambda that is not serializable, so its code cannot be found",
                    "Declare it with an interface of io.gpuflux.function, or another that extends Serializable.");
        }
    }

    /** Widens, boxes or unboxes, as a method reference does. */
    private Value adapt(Value value, Class<?> from, String to, Branch branch) {
        if (value == Value.Opaque.THROWN) {
            return value;
        }
        Primitive source = Primitive.described(from.descriptorString());
        Primitive target = Primitive.described(to);
        if (source != null) {
            int node = ((Value.Scalar) value).node();
            return target == null
                    ? new Value.Boxed(source, node)
                    : new Value.Scalar(translation.nodes.cast(target.type, node));
        }
        return target == null
                ? value
                : heap.using(value, branch, to, (box, rows) -> {
                    if (box instanceof Value.Item && Primitive.boxedBy(heap.classOf(box)) == null) {
                        // A generic method's result is declared as an Object.
                        Class<?> owner = Number.class.isAssignableFrom(target.box) ? Number.class : target.box;
                        return virtual(target.unboxer(owner), List.of(box), rows);
                    } else if (Primitive.boxedBy(heap.classOf(box)) == null) {
                        throw new Refusal(
                                "uses a " + heap.classOf(box).getName() + " as a number",
                                "Use a primitive or its box.");
                    }
                    return new Value.Scalar(translation.nodes.cast(target.type, heap.unbox(box)));
                });
    }
}
