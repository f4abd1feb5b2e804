package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Set;

/** The one implementation of {@link Columns}. */
public record ColumnArrays<A>(List<A> arrays) implements Columns<A> {
    private static final Set<Class<?>> TYPES = Set.of(double[].class, float[].class, long[].class, int[].class);

    public ColumnArrays {
        Class<?> type = arrays.get(0).getClass();
        for (A array : arrays) {
            if (!TYPES.contains(type) || array.getClass() != type) {
                throw new IllegalArgumentException("Columns must all be double[], float[], long[] or int[], but are "
                        + arrays.stream()
                                .map(each -> each.getClass().getSimpleName())
                                .toList());
            }
            if (Array.getLength(array) != Array.getLength(arrays.get(0))) {
                throw new IllegalArgumentException("Columns must have one length, but have "
                        + arrays.stream().map(Array::getLength).toList());
            }
        }
    }

    @Override
    public int count() {
        return arrays.size();
    }

    @Override
    public int size() {
        return Array.getLength(arrays.get(0));
    }

    @Override
    public A column(int index) {
        return arrays.get(index);
    }

    @Override
    public String toString() {
        return "Columns[" + count() + " of " + size() + " values]";
    }
}
