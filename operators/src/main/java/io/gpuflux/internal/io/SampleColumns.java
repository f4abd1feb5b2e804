package io.gpuflux.internal.io;

import io.gpuflux.histogram.Samples;
import java.util.Objects;

/** The one implementation of {@link Samples}. The keys and times may be longer than the values. */
public final class SampleColumns<K> implements Samples<K> {
    // The columns of a batch of samples.
    public static final int VALUES = 0;
    public static final int TIMES = 1;
    public static final int KEYS = 2;

    private final Object[] keys;
    private final long[] times;
    private final double[] values;

    public SampleColumns(Object[] keys, long[] times, double[] values) {
        this.keys = keys;
        this.times = times;
        this.values = values;
    }

    public Object[] columns() {
        return new Object[] {values, times, keys};
    }

    /** Refuses a null key before any of these samples is counted. */
    public void requireKeys() {
        for (int i = 0; i < values.length; i++) {
            if (keys[i] == null) {
                throw new NullPointerException("The key of sample " + i + " is null");
            }
        }
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    @SuppressWarnings("unchecked")
    public K key(int index) {
        return (K) keys[Objects.checkIndex(index, size())];
    }

    @Override
    public long epochMillis(int index) {
        return times[Objects.checkIndex(index, size())];
    }

    @Override
    public double value(int index) {
        return values[index];
    }

    @Override
    public String toString() {
        return "Samples[" + size() + "]";
    }
}
