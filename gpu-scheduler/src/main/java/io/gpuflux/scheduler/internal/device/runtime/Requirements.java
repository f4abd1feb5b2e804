package io.gpuflux.scheduler.internal.device.runtime;

import java.util.List;

/**
 * All that one {@link Execution} uses. Any size may be 0.
 *
 * @param source the program's OpenCL C
 * @param onStarted called once the program is built and the memory reserved, before anything is allocated or moved
 */
public record Requirements(
        String source,
        long inputBytes,
        long outputBytes,
        List<Long> scratchBytes,
        List<Resident> residents,
        Runnable onStarted) {
    public Requirements {
        if (inputBytes < 0 || outputBytes < 0) {
            throw new IllegalArgumentException("Negative size: " + inputBytes + " in, " + outputBytes + " out");
        }
        for (long bytes : scratchBytes) {
            if (bytes < 0) {
                throw new IllegalArgumentException("Negative scratch size: " + bytes);
            }
        }
    }
}
