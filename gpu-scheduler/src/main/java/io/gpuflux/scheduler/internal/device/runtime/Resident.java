package io.gpuflux.scheduler.internal.device.runtime;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Read-only data that stays on the device between runs, such as a matrix's arrays.
 *
 * @param owner compared by identity and held weakly: the data goes when its owner is collected
 * @param part compared by equality and held strongly, so it must not refer to the owner
 * @param fill writes the data into a native-order buffer of {@code bytes}; called only if the device lacks it
 */
public record Resident(Object owner, Object part, long bytes, Consumer<ByteBuffer> fill) {
    public Resident {
        if (bytes < 0) {
            throw new IllegalArgumentException("Negative size of " + part + ": " + bytes);
        }
    }

    /** Residents are equal if they name the same data, whatever writes it. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Resident that && owner == that.owner && bytes == that.bytes && part.equals(that.part);
    }

    @Override
    public int hashCode() {
        return 31 * System.identityHashCode(owner) + part.hashCode();
    }
}
