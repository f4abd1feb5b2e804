package io.gpuflux.scheduler.internal.backend;

import io.gpuflux.scheduler.DeviceInfo;

/** The one implementation of {@link DeviceInfo}. */
public record DeviceDescription(
        int id, String name, String vendor, String driver, Kind kind, long memory, int computeUnits)
        implements DeviceInfo {
    @Override
    public String toString() {
        return "#" + id + " " + name + " (" + kind + ", " + computeUnits + " compute units, " + (memory >> 20)
                + " MiB, " + driver + ")";
    }
}
