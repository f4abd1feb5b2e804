package io.gpuflux.internal.lambda;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/** Calls a lambda itself, as plain Java would. Any thread may use it. */
final class LambdaCall {
    private final Signature signature;
    private final Method method;

    LambdaCall(Class<?> lambda, Signature signature) {
        this.signature = signature;
        this.method = Members.functional(lambda, signature.parameters().size());
        // An interface that is not public needs this. If it fails, so does each call.
        method.trySetAccessible();
    }

    /** @throws InvocationTargetException with what the lambda threw */
    @Nullable
    Object invoke(Object lambda, Object... arguments) throws ReflectiveOperationException {
        return method.invoke(lambda, arguments);
    }

    /** Returns the arguments for the bits of a row's columns, with its position in that parameter's place. */
    Object[] arguments(long[] bits) throws ReflectiveOperationException {
        PrimitiveIterator.OfLong next = Arrays.stream(bits).iterator();
        List<Object> arguments = new ArrayList<>();
        for (Signature.Shape shape : signature.parameters()) {
            if (shape instanceof Signature.Components state) {
                Class<?>[] types = Members.components(state.type()).stream()
                        .map(Field::getType)
                        .toArray(Class<?>[]::new);
                Constructor<?> canonical = state.type().getDeclaredConstructor(types);
                canonical.trySetAccessible();
                arguments.add(canonical.newInstance(Arrays.stream(types)
                        .map(type -> Primitive.of(type).boxed(next.nextLong()))
                        .toArray()));
            } else {
                arguments.add(primitive(shape).boxed(next.nextLong()));
            }
        }
        return arguments.toArray();
    }

    /** Returns the type of a parameter that is one number. */
    static Primitive primitive(Signature.Shape shape) {
        return shape instanceof Signature.Scalar scalar
                ? Primitive.valueOf(scalar.type().name())
                : Primitive.INT;
    }
}
