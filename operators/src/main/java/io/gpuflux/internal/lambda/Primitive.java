package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Java's primitive types, each with its box and the type that the JVM computes it in. */
enum Primitive {
    BOOLEAN("Z", Boolean.class, Type.INT),
    BYTE("B", Byte.class, Type.INT),
    SHORT("S", Short.class, Type.INT),
    CHAR("C", Character.class, Type.INT),
    INT("I", Integer.class, Type.INT),
    LONG("J", Long.class, Type.LONG),
    FLOAT("F", Float.class, Type.FLOAT),
    DOUBLE("D", Double.class, Type.DOUBLE);

    private final String descriptor;
    final Class<?> box;
    final Type type;

    Primitive(String descriptor, Class<?> box, Type type) {
        this.descriptor = descriptor;
        this.box = box;
        this.type = type;
    }

    /** Returns the primitive with this descriptor, or null for void and for references. */
    static @Nullable Primitive described(String descriptor) {
        return find(each -> each.descriptor.equals(descriptor));
    }

    /** Returns the primitive of a class that is known to be one. */
    static Primitive of(Class<?> primitive) {
        return Objects.requireNonNull(described(primitive.descriptorString()));
    }

    static @Nullable Primitive boxedBy(Class<?> box) {
        return find(each -> each.box == box);
    }

    private static @Nullable Primitive find(Predicate<Primitive> test) {
        return Arrays.stream(values()).filter(test).findFirst().orElse(null);
    }

    /** Returns the method of a box, or of {@link Number}, that gives this primitive. */
    Method unboxer(Class<?> owner) {
        return Members.method(owner, name().toLowerCase(Locale.ROOT) + "Value", "()" + descriptor);
    }

    /** Returns the element of the columns and tables that hold it. */
    Element element() {
        return switch (this) {
            case BOOLEAN, BYTE -> Element.BYTE;
            case SHORT -> Element.SHORT;
            default -> Element.of(type);
        };
    }

    /** Returns the value of a box as bits. */
    static long bits(Object box) {
        if (box instanceof Double value) {
            return Arithmetic.bits(value.doubleValue());
        } else if (box instanceof Float value) {
            return Arithmetic.bits(value.floatValue());
        } else if (box instanceof Character value) {
            return value.charValue();
        } else if (box instanceof Boolean value) {
            return value ? 1 : 0;
        }
        return ((Number) box).longValue();
    }

    /** Returns the box of a value given as bits. */
    Object boxed(long bits) {
        return switch (this) {
            case BOOLEAN -> bits != 0;
            case BYTE -> (byte) bits;
            case SHORT -> (short) bits;
            case CHAR -> (char) bits;
            case INT -> (int) bits;
            case LONG -> bits;
            case FLOAT -> Float.intBitsToFloat((int) bits);
            case DOUBLE -> Double.longBitsToDouble(bits);
        };
    }
}
