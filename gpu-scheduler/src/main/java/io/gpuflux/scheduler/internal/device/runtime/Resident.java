package io.gpuflux.scheduler.internal.device.runtime;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Read-only data that stays on the device between runs, such as a matrix's arrays.
 *
 * @param owner compared by identity and held weakly: the data goes when its owner is collected
 * @param part compared by equality and held strongly, so it must not refer to the owner
 * @param fill called only if the device lacks the data
 */
public record Resident(Object owner, Object part, long bytes, Fill fill) {
    private static final long LEAST_CHUNK = 1 << 10;

    /** Enough for a transfer to run at the bus's speed. */
    private static final long MOST_CHUNK = 4 << 20;

    private static final int CHUNKS = 16;

    /** Writes the data, a chunk at a time. */
    public interface Fill {
        /** Fills a native-order buffer with the data from a byte offset on, which is a multiple of 8. */
        void write(ByteBuffer chunk, long offset);
    }

    /** Returns the staging memory that uploads so many bytes in good time, and is small beside them. */
    public static long chunkBytes(long bytes) {
        return Math.min(bytes, Math.max(LEAST_CHUNK, Math.min(bytes / CHUNKS, MOST_CHUNK)));
    }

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
