package io.gpuflux.internal.io;

import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Labels;
import java.util.Objects;

/** The one implementation of {@link Samples}. The keys and times may be longer than the values. */
public final class SampleColumns<K> implements Samples<K> {
    final Labels labels;
    final double[] values;

    public SampleColumns(Labels labels, double[] values) {
        this.labels = labels;
        this.values = values;
    }

    /** Refuses a null key before any of these samples is counted. */
    void requireKeys() {
        Object[] keys = labels.keys();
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
        return (K) labels.keys()[Objects.checkIndex(index, size())];
    }

    @Override
    public long epochMillis(int index) {
        return labels.times()[Objects.checkIndex(index, size())];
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
