package io.gpuflux;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values of one array that passed a test, with their positions in it. Both arrays are the subscriber's, and are not
 * copied. Two selections are equal when their arrays have equal contents.
 *
 * @param indexes the positions, ascending
 * @param values the value at each of them
 * @param <A> {@code double[]}, {@code float[]}, {@code long[]} or {@code int[]}
 */
@SuppressWarnings("ArrayRecordComponent") // Its methods compare and print the contents.
public record Selection<A>(int[] indexes, A values) {
    /** @throws IllegalArgumentException unless the values are an array as long as the indexes */
    public Selection {
        if (Array.getLength(values) != indexes.length) {
            throw new IllegalArgumentException(
                    "A selection has " + indexes.length + " indexes, but " + Array.getLength(values) + " values");
        }
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Selection<?> other
                && Arrays.equals(indexes, other.indexes)
                && Objects.deepEquals(values, other.values);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {indexes, values});
    }

    @Override
    public String toString() {
        return "Selection" + Arrays.deepToString(new Object[] {indexes, values});
    }
}
