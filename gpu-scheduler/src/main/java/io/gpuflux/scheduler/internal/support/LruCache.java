package io.gpuflux.scheduler.internal.support;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Keeps the most recently used values. Any thread may use it. */
public final class LruCache<K, V> {
    private final int capacity;

    @GuardedBy("this")
    private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);

    public LruCache(int capacity) {
        this.capacity = capacity;
    }

    /** Makes a missing value outside the lock, since that may be slow. Threads that race all get the first one made. */
    public V get(K key, Function<? super K, ? extends V> maker) {
        synchronized (this) {
            V known = values.get(key);
            if (known != null) {
                return known;
            }
        }
        V made = maker.apply(key);
        synchronized (this) {
            V first = values.putIfAbsent(key, made);
            if (values.size() > capacity) {
                values.remove(values.keySet().iterator().next());
            }
            return Objects.requireNonNullElse(first, made);
        }
    }
}
