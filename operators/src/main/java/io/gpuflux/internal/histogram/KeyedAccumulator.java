package io.gpuflux.internal.histogram;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** An accumulator for each of the first keys, and one for all the rest. It is for one thread at a time. */
public final class KeyedAccumulator<K, A> {
    private static final int ENTRY_BYTES = 48;

    private final int maxKeys;
    private final Function<LongConsumer, A> open;
    private final Map<K, A> byKey = new LinkedHashMap<>();
    private final A other;
    private long bytes;

    /** Takes a maker of accumulators, which report every change in the heap that they take. */
    public KeyedAccumulator(int maxKeys, Function<LongConsumer, A> open) {
        this.maxKeys = KeyLimit.require(maxKeys);
        this.open = open;
        this.other = open.apply(this::grow);
    }

    /** Returns a key's accumulator, always the same one. */
    public A forKey(K key) {
        A known = byKey.get(key);
        if (known != null) {
            return known;
        }
        if (byKey.size() == maxKeys) {
            return other;
        }
        A added = open.apply(this::grow);
        byKey.put(key, added);
        return added;
    }

    /** Returns how many keys count against the limit. */
    public int keys() {
        return byKey.size();
    }

    /** Returns the keys' accumulators, in the order in which the keys were first seen. */
    public Map<K, A> byKey() {
        return Collections.unmodifiableMap(byKey);
    }

    public A other() {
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
