package io.gpuflux.scheduler.internal.device.runtime;

import java.util.List;
import java.util.Map;

/**
 * All that one {@link DeviceRun} uses. Any size may be 0.
 *
 * @param source the program's OpenCL C
 * @param scratchBytes the sizes of the buffers that stay on the device, by name
 * @param onStarted called once the program is built and the memory reserved, before anything is allocated or moved
 */
public record Requirements(
        String source,
        long inputBytes,
        long outputBytes,
        Map<String, Long> scratchBytes,
        List<Resident> residents,
        Runnable onStarted) {
    public Requirements {
        if (inputBytes < 0 || outputBytes < 0 || scratchBytes.values().stream().anyMatch(bytes -> bytes < 0)) {
            throw new IllegalArgumentException(
                    "Negative size: " + inputBytes + " in, " + outputBytes + " out, " + scratchBytes);
        }
    }
}
