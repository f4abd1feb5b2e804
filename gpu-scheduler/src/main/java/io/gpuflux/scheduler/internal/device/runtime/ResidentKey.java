package io.gpuflux.scheduler.internal.device.runtime;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Names a {@link Resident} without keeping its owner alive. */
final class ResidentKey extends WeakReference<Object> {
    private final Object part;
    private final long bytes;
    private final int hash;

    /** A key that is still in use when its owner is collected goes to the queue. */
    ResidentKey(Resident resident, ReferenceQueue<Object> orphans) {
        super(resident.owner(), orphans);
        this.part = resident.part();
        this.bytes = resident.bytes();
        this.hash = resident.hashCode();
    }

    boolean orphaned() {
        return refersTo(null);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (this == other) {
            return true;
        }
        Object mine = get();
        return other instanceof ResidentKey key
                && mine != null
                && key.refersTo(mine)
                && bytes == key.bytes
                && part.equals(key.part);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
