package io.gpuflux.histogram;

import io.gpuflux.internal.io.SampleColumns;
import io.gpuflux.internal.stream.Labels;

/**
 * A block of keyed, time-stamped values, stored as columns. Keys are compared with {@code equals}.
 *
 * @param <K> the type of the keys
 */
public sealed interface Samples<K> permits SampleColumns {
    /**
     * Wraps three columns without copying or reading them, so they must not be changed afterwards. A null key fails the
     * stream that these samples enter.
     *
     * @throws IllegalArgumentException if their lengths differ
     */
    static <K> Samples<K> of(K[] keys, long[] epochMillis, double[] values) {
        if (keys.length != values.length || epochMillis.length != values.length) {
            throw new IllegalArgumentException("Columns must have one length, but there are " + keys.length + " keys, "
                    + epochMillis.length + " times and " + values.length + " values");
        }
        return new SampleColumns<>(new Labels(keys, epochMillis), values);
    }

    /** Returns the number of samples. */
    int size();

    /** Returns a sample's key. */
    K key(int index);

    /** Returns a sample's time, in milliseconds since 1970. */
    long epochMillis(int index);

    /** Returns a sample's value. */
    double value(int index);
}
