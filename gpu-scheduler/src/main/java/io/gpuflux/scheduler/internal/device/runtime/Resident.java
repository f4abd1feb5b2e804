package io.gpuflux.scheduler.internal.device.runtime;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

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
}
