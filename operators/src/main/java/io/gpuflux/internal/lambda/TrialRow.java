package io.gpuflux.internal.lambda;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Made-up arguments of a lambda, and the same as an expression takes them. */
record TrialRow(List<Object> arguments, int position, List<Long> columns) {
    /** Returns null if the arguments cannot be made, or read without running code that was not translated. */
    static @Nullable TrialRow of(int number, Signature signature, List<ItemColumn> itemColumns) {
        TrialValues values = new TrialValues(number);
        List<Object> arguments = new ArrayList<>();
        LongStream.Builder columns = LongStream.builder();
        int position = number % 3;
        try {
            for (Signature.Shape shape : signature.parameters()) {
                Object argument =
                        shape instanceof Signature.Position ? Integer.valueOf(position) : values.of(type(shape));
                if (argument == null) {
                    return null;
                }
                arguments.add(argument);
                if (shape instanceof Signature.Item) {
                    for (ItemColumn column : itemColumns) {
                        columns.add(read(column, argument));
                    }
                } else if (!(shape instanceof Signature.Position)) {
                    bits(shape, argument).forEach(columns::add);
                }
            }
        } catch (ReflectiveOperationException unreadable) {
            return null;
        }
        return new TrialRow(arguments, position, columns.build().boxed().toList());
    }

    /** Returns the bits of a number, or of each component of a record. */
    static List<Long> bits(Signature.Shape shape, Object value) throws IllegalAccessException {
        if (!(shape instanceof Signature.Components state)) {
            return List.of(Primitive.bits(value));
        }
        List<Long> bits = new ArrayList<>();
        for (Field component : Members.components(state.type())) {
            component.trySetAccessible();
            bits.add(Primitive.bits(component.get(value)));
        }
        return bits;
    }

    private static Class<?> type(Signature.Shape shape) {
        if (shape instanceof Signature.Components state) {
            return state.type();
        }
        return shape instanceof Signature.Item item ? item.type() : LambdaCall.primitive(shape).box;
    }

    private static long read(ItemColumn column, Object item) throws ReflectiveOperationException {
        Object value = follow(column.path(), item);
        return switch (column.kind()) {
            case VALUE -> value == null ? 0 : Primitive.bits(value);
            case IS_NULL -> value == null ? 1 : 0;
            case SAME -> value == follow(Objects.requireNonNull(column.other()), item) ? 1 : 0;
            case THREW -> value == null ? 1 : 0;
            case LENGTH -> value == null ? 0 : Array.getLength(value);
            case START -> throw new ReflectiveOperationException("Only a batch has the table of " + column.path());
        };
    }

    private static @Nullable Object follow(ItemPath path, Object item) throws ReflectiveOperationException {
        if (!(path instanceof ItemPath.Step step)) {
            return item;
        }
        Object owner = follow(step.owner(), item);
        if (owner == null) {
            return null;
        } else if (path instanceof ItemPath.Member member) {
            return member.field().get(owner);
        } else if (path instanceof ItemPath.Entry entry) {
            return entry.index() < Array.getLength(owner) ? Array.get(owner, entry.index()) : null;
        } else if (path instanceof ItemPath.Call call) {
            if (!Members.isJdk(call.method().getDeclaringClass()) || !isValue(owner)) {
                throw new ReflectiveOperationException(path + " may do anything");
            }
            return call.method().invoke(owner);
        }
        return path.type().isInstance(owner) ? owner : null;
    }

    private static boolean isValue(Object object) {
        return object instanceof Enum<?> || Members.isJdk(object.getClass());
    }
}
