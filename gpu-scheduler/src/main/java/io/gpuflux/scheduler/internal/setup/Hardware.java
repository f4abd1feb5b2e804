package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.internal.backend.Device;
import java.util.List;

/** The devices that were opened, why the others were not, and the limit on their memory. */
record Hardware(List<Device> devices, List<String> skipped, long memoryLimit) {
    static Hardware none(List<String> reasons) {
        return new Hardware(List.of(), reasons, Long.MAX_VALUE);
    }
}
