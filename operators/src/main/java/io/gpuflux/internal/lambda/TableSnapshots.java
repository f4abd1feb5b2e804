package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies captured arrays into tables. */
public final class TableSnapshots {
    private TableSnapshots() {}

    /** Returns a copy of a primitive array as a table, or the earlier table if its contents are the same. */
    static Table snapshot(Object array, @Nullable Table earlier) {
        Object stored = storable(array);
        if (earlier != null && Objects.deepEquals(earlier.array(), stored)) {
            return earlier;
        }
        Element element = Arrays.stream(Element.values())
                .filter(candidate -> candidate.primitive() == stored.getClass().getComponentType())
                .findFirst()
                .orElseThrow();
        int length = Array.getLength(stored);
        Object copy = element.newArray(length);
        System.arraycopy(stored, 0, copy, 0, length);
        return new Table(element, copy);
    }

    /** Returns a primitive array as one of an {@link Element}: chars become ints, and booleans bytes. */
    public static Object storable(Object array) {
        if (array instanceof char[] chars) {
            return IntStream.range(0, chars.length).map(i -> chars[i]).toArray();
        }
        if (array instanceof boolean[] flags) {
            byte[] bytes = new byte[flags.length];
            for (int i = 0; i < flags.length; i++) {
                bytes[i] = (byte) (flags[i] ? 1 : 0);
            }
            return bytes;
        }
        return array;
    }
}
