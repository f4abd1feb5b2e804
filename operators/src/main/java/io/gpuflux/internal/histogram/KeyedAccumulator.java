package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bins;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** An accumulator for each of the first keys, and one for all the rest. It is for one thread at a time. */
public final class KeyedAccumulator<K> {
    private static final int ENTRY_BYTES = 48;

    private final Bins bins;
    private final int maxKeys;
    private final Map<K, Accumulator> byKey = new LinkedHashMap<>();
    private final Accumulator other;
    private long bytes;

    public KeyedAccumulator(Bins bins, int maxKeys) {
        this.bins = bins;
        this.maxKeys = KeyedSnapshot.requireKeyLimit(maxKeys);
        this.other = Accumulator.of(bins, this::grow);
    }

    /** Returns a key's accumulator, always the same one. A new key counts against the limit, even with no samples. */
    public Accumulator forKey(K key) {
        Accumulator known = byKey.get(key);
        if (known != null) {
            return known;
        }
        if (byKey.size() == maxKeys) {
            return other;
        }
        Accumulator added = Accumulator.of(bins, this::grow);
        byKey.put(key, added);
        return added;
    }

    /** Returns how many keys count against the limit. */
    public int keys() {
        return byKey.size();
    }

    public boolean isEmpty() {
        return other.isEmpty() && byKey.values().stream().allMatch(Accumulator::isEmpty);
    }

    /** Returns the keys' accumulators, in the order in which the keys were first seen. */
    public Map<K, Accumulator> byKey() {
        return Collections.unmodifiableMap(byKey);
    }

    public Accumulator other() {
        return other;
    }

    /** Estimates the heap that it takes, without the keys themselves. */
    public long bytes() {
        return bytes + (long) ENTRY_BYTES * byKey.size();
    }

    private void grow(long more) {
        bytes += more;
    }
}
