package io.gpuflux.scheduler.internal.device.runtime;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Names a {@link Resident} without keeping its owner alive. */
final class ResidentKey {
    private final WeakReference<Object> owner;
    private final Object part;
    private final long bytes;
    private final int hash;

    ResidentKey(Resident resident) {
        this.owner = new WeakReference<>(resident.owner());
        this.part = resident.part();
        this.bytes = resident.bytes();
        this.hash = resident.hashCode();
    }

    boolean orphaned() {
        return owner.refersTo(null);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (this == other) {
            return true;
        }
        Object mine = owner.get();
        return other instanceof ResidentKey key
                && mine != null
                && key.owner.refersTo(mine)
                && bytes == key.bytes
                && part.equals(key.part);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
