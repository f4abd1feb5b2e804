package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;

/** The names of types in OpenCL C, at a vector width of 1, 2, 4, 8 or 16. */
public final class ClTypes {
    static final int WIDEST = 16;

    private ClTypes() {}

    /** Names the type of a value; a boolean is named as it is stored. */
    public static String name(Type type, int width) {
        return name(Element.of(type), width);
    }

    public static String name(Element element, int width) {
        return (element == Element.BYTE ? "char" : element.primitive().getName()) + suffix(width);
    }

    /** Returns what follows a scalar's name at a width. */
    static String suffix(int width) {
        return requireWidth(width) == 1 ? "" : Integer.toString(width);
    }

    static int requireWidth(int width) {
        if (width < 1 || width > WIDEST || Integer.bitCount(width) != 1) {
            throw new IllegalArgumentException("A vector has 1, 2, 4, 8 or 16 lanes, not " + width);
        }
        return width;
    }

    /** Returns the integer type of the same size, which is also what comparing two vectors of the type gives. */
    static Type integer(Type type) {
        return type == Type.LONG || type == Type.DOUBLE ? Type.LONG : Type.INT;
    }

    static int bits(Type type) {
        return integer(type) == Type.LONG ? Long.SIZE : Integer.SIZE;
    }
}
