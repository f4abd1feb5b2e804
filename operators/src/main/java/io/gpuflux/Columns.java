package io.gpuflux;

import io.gpuflux.internal.io.ColumnArrays;
import java.util.List;

/**
 * Two to four primitive arrays of one type and length: the input of {@code fusedMapColumns}. The arrays are not copied,
 * and must not be changed once emitted. Unequal lengths are an {@link IllegalArgumentException}.
 *
 * @param <A> {@code double[]}, {@code float[]}, {@code long[]} or {@code int[]}
 */
public sealed interface Columns<A> permits ColumnArrays {
    /** Wraps two columns. */
    static <A> Columns<A> of(A first, A second) {
        return new ColumnArrays<>(List.of(first, second));
    }

    /** Wraps three columns. */
    static <A> Columns<A> of(A first, A second, A third) {
        return new ColumnArrays<>(List.of(first, second, third));
    }

    /** Wraps four columns. */
    static <A> Columns<A> of(A first, A second, A third, A fourth) {
        return new ColumnArrays<>(List.of(first, second, third, fourth));
    }

    /** Returns the number of columns. */
    int count();

    /** Returns the length of each column. */
    int size();

    /** Returns a column, numbered from 0. */
    A column(int index);
}
