package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.internal.dispatch.Setup;
import java.util.List;

/** The devices that were opened, why the others were not, and the limit on their memory. */
record Hardware(List<Setup.Metered> devices, List<String> skipped, long memoryLimit) {
    static Hardware none(List<String> reasons) {
        return new Hardware(List.of(), reasons, Long.MAX_VALUE);
    }
}
