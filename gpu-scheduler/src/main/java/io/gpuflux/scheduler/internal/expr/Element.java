package io.gpuflux.scheduler.internal.expr;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** How values are stored in an array. Everything that differs between kinds of primitive array is here. */
public enum Element {
    BYTE(byte.class, Byte.BYTES, Type.INT),
    SHORT(short.class, Short.BYTES, Type.INT),
    INT(int.class, Integer.BYTES, Type.INT),
    LONG(long.class, Long.BYTES, Type.LONG),
    FLOAT(float.class, Float.BYTES, Type.FLOAT),
    DOUBLE(double.class, Double.BYTES, Type.DOUBLE);

    private final Class<?> primitive;
    private final int bytes;
    private final Type type;

    Element(Class<?> primitive, int bytes, Type type) {
        this.primitive = primitive;
        this.bytes = bytes;
        this.type = type;
    }

    /** Returns the element that stores a type; a boolean is a byte that is 0 or 1. */
    public static Element of(Type type) {
        return switch (type) {
            case BOOLEAN -> BYTE;
            case INT -> INT;
            case LONG -> LONG;
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
        };
    }

    public Class<?> primitive() {
        return primitive;
    }

    public int bytes() {
        return bytes;
    }

    /** Returns the type of a loaded value. Bytes and shorts are sign-extended, as in Java. */
    public Type type() {
        return type;
    }

    public Object newArray(int length) {
        return switch (this) {
            case BYTE -> new byte[length];
            case SHORT -> new short[length];
            case INT -> new int[length];
            case LONG -> new long[length];
            case FLOAT -> new float[length];
            case DOUBLE -> new double[length];
        };
    }

    /** Returns the array itself if it has this length, and otherwise a cut or padded copy. */
    public Object resize(Object array, int length) {
        int present = Array.getLength(array);
        if (present == length) {
            return array;
        }
        Object resized = newArray(length);
        System.arraycopy(array, 0, resized, 0, Math.min(present, length));
        return resized;
    }

    /** Does what {@link System#arraycopy} does. That takes several times as long for a few values of an unknown type. */
    public void copy(Object from, int fromIndex, Object to, int toIndex, int length) {
        switch (this) {
            case INT -> System.arraycopy((int[]) from, fromIndex, (int[]) to, toIndex, length);
            case LONG -> System.arraycopy((long[]) from, fromIndex, (long[]) to, toIndex, length);
            case FLOAT -> System.arraycopy((float[]) from, fromIndex, (float[]) to, toIndex, length);
            case DOUBLE -> System.arraycopy((double[]) from, fromIndex, (double[]) to, toIndex, length);
            case BYTE, SHORT -> System.arraycopy(from, fromIndex, to, toIndex, length);
        }
    }

    /** Returns one value as bits, as {@link Type} defines them. */
    public long get(Object array, int index) {
        return switch (this) {
            case BYTE -> ((byte[]) array)[index];
            case SHORT -> ((short[]) array)[index];
            case INT -> ((int[]) array)[index];
            case LONG -> ((long[]) array)[index];
            case FLOAT -> Float.floatToRawIntBits(((float[]) array)[index]);
            case DOUBLE -> Double.doubleToRawLongBits(((double[]) array)[index]);
        };
    }

    /** Stores one value given as bits. */
    public void set(Object array, int index, long bits) {
        switch (this) {
            case BYTE -> ((byte[]) array)[index] = (byte) bits;
            case SHORT -> ((short[]) array)[index] = (short) bits;
            case INT -> ((int[]) array)[index] = (int) bits;
            case LONG -> ((long[]) array)[index] = bits;
            case FLOAT -> ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
            case DOUBLE -> ((double[]) array)[index] = Double.longBitsToDouble(bits);
        }
    }

    /** Copies values between arrays and a buffer, moving forward through the buffer. */
    public interface Cursor {
        void copy(Object array, int offset, int length);
    }

    /** Returns a cursor that writes from the buffer's position on, in its byte order, and leaves that position. */
    public Cursor writer(ByteBuffer buffer) {
        return switch (this) {
            case BYTE -> cursor(buffer.slice(), byte[].class, ByteBuffer::put);
            case SHORT -> cursor(buffer.asShortBuffer(), short[].class, ShortBuffer::put);
            case INT -> cursor(buffer.asIntBuffer(), int[].class, IntBuffer::put);
            case LONG -> cursor(buffer.asLongBuffer(), long[].class, LongBuffer::put);
            case FLOAT -> cursor(buffer.asFloatBuffer(), float[].class, FloatBuffer::put);
            case DOUBLE -> cursor(buffer.asDoubleBuffer(), double[].class, DoubleBuffer::put);
        };
    }

    /** Returns a cursor that reads from the buffer's position on, in its byte order, and leaves that position. */
    public Cursor reader(ByteBuffer buffer) {
        return switch (this) {
            case BYTE -> cursor(buffer.slice(), byte[].class, ByteBuffer::get);
            case SHORT -> cursor(buffer.asShortBuffer(), short[].class, ShortBuffer::get);
            case INT -> cursor(buffer.asIntBuffer(), int[].class, IntBuffer::get);
            case LONG -> cursor(buffer.asLongBuffer(), long[].class, LongBuffer::get);
            case FLOAT -> cursor(buffer.asFloatBuffer(), float[].class, FloatBuffer::get);
            case DOUBLE -> cursor(buffer.asDoubleBuffer(), double[].class, DoubleBuffer::get);
        };
    }

    private interface BulkCopy<B, A> {
        void copy(B view, A array, int offset, int length);
    }

    private static <B, A> Cursor cursor(B view, Class<A> arrayType, BulkCopy<B, A> bulk) {
        return (array, offset, length) -> bulk.copy(view, arrayType.cast(array), offset, length);
    }
}
