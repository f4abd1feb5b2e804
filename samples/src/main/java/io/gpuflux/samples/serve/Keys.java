package io.gpuflux.samples.serve;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Admits the first so many keys, for good. The operators' own limit is for each window, so by itself it would let a flood
 * of new keys push a known key's samples out of its series.
 */
final class Keys {
    static final String DEFAULT = "default";
    static final String OTHER = "(other)";

    private final Map<String, String> admitted = new ConcurrentHashMap<>();
    private final int limit;

    record Usage(int admitted, int limit) {}

    Keys(int limit) {
        this.limit = limit;
    }

    /** Returns the name to count a key under. */
    String admit(String key) {
        String name = key.isEmpty() ? DEFAULT : key;
        String known = admitted.get(name);
        if (known != null) {
            return known;
        }
        synchronized (this) {
            if (admitted.size() < limit) {
                admitted.putIfAbsent(name, name);
            }
        }
        return admitted.getOrDefault(name, OTHER);
    }

    Usage usage() {
        return new Usage(admitted.size(), limit);
    }
}
