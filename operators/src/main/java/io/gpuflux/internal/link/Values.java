package io.gpuflux.internal.link;

import io.gpuflux.scheduler.internal.expr.Element;

/** A kind of array that streams carry. */
public record Values<A>(Class<A> arrayType, Element element, boolean unsigned) {
    public static final Values<double[]> DOUBLES = new Values<>(double[].class, Element.DOUBLE, false);
    public static final Values<float[]> FLOATS = new Values<>(float[].class, Element.FLOAT, false);
    public static final Values<long[]> LONGS = new Values<>(long[].class, Element.LONG, false);
    public static final Values<int[]> INTS = new Values<>(int[].class, Element.INT, false);
    public static final Values<short[]> SHORTS = new Values<>(short[].class, Element.SHORT, false);
    public static final Values<short[]> UNSIGNED_SHORTS = new Values<>(short[].class, Element.SHORT, true);
    public static final Values<byte[]> BYTES = new Values<>(byte[].class, Element.BYTE, false);
    public static final Values<byte[]> UNSIGNED_BYTES = new Values<>(byte[].class, Element.BYTE, true);
}
