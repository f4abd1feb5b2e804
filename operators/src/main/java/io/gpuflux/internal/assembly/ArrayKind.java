package io.gpuflux.internal.assembly;

import io.gpuflux.scheduler.internal.expr.Element;

/** A kind of array that streams carry. */
public record ArrayKind<A>(Class<A> arrayType, Element element, boolean unsigned) {
    public static final ArrayKind<double[]> DOUBLES = new ArrayKind<>(double[].class, Element.DOUBLE, false);
    public static final ArrayKind<float[]> FLOATS = new ArrayKind<>(float[].class, Element.FLOAT, false);
    public static final ArrayKind<long[]> LONGS = new ArrayKind<>(long[].class, Element.LONG, false);
    public static final ArrayKind<int[]> INTS = new ArrayKind<>(int[].class, Element.INT, false);
    public static final ArrayKind<short[]> SHORTS = new ArrayKind<>(short[].class, Element.SHORT, false);
    public static final ArrayKind<short[]> UNSIGNED_SHORTS = new ArrayKind<>(short[].class, Element.SHORT, true);
    public static final ArrayKind<byte[]> BYTES = new ArrayKind<>(byte[].class, Element.BYTE, false);
    public static final ArrayKind<byte[]> UNSIGNED_BYTES = new ArrayKind<>(byte[].class, Element.BYTE, true);
}
