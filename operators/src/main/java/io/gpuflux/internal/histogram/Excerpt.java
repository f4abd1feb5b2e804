package io.gpuflux.internal.histogram;

import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints lists that may have millions of items. */
public final class Excerpt {
    private static final int SHOWN = 12;

    private Excerpt() {}

    /** Joins the items with commas, leaving out all but the first few and the last. */
    public static String of(int size, IntFunction<String> item) {
        boolean whole = size <= SHOWN + 2;
        String first = IntStream.range(0, whole ? size : SHOWN).mapToObj(item).collect(Collectors.joining(", "));
        return whole ? first : first + ", ... " + (size - SHOWN - 1) + " more ..., " + item.apply(size - 1);
    }
}
