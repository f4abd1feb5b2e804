package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.internal.support.Rounding;

/**
 * How many groups a launch has. Kernels loop over their work, so any number is right.
 *
 * <p>PoCL keeps an entry for each width of grid that a kernel has grown to, and one more for a kernel that requires a
 * group size when its binary is fetched. If a new entry appears while the kernel is running, it releases the wrong one
 * and aborts the process. So there a program has one grid, which is part of its source, and requires no group size.
 *
 * @param steady whether every launch has the most groups
 */
public record Grid(int mostGroups, boolean steady) {
    private static final String POCL = "Portable Computing Language";
    private static final int GPU_GROUPS_PER_COMPUTE_UNIT = 8;

    /** A steady grid gives its work-items the items that were asked for in a batch of this many values. */
    private static final int USUAL_BATCH = 1 << 17;

    private static final int MOST_STEADY_GROUPS = 256;

    static Grid choose(Geometry geometry, Tuning tuning, DeviceInfo device) {
        boolean steady = device.driver().contains(POCL);
        if (tuning.itemsPerWorkItem().isEmpty() || !geometry.products().isEmpty()) {
            return new Grid(
                    device.computeUnits() * (geometry.shape() == Shape.CPU ? 1 : GPU_GROUPS_PER_COMPUTE_UNIT), steady);
        }
        long usual =
                Rounding.divideUp(USUAL_BATCH, (long) tuning.itemsPerWorkItem().getAsInt() * geometry.groupSize());
        return new Grid(steady ? (int) Math.min(usual, MOST_STEADY_GROUPS) : Integer.MAX_VALUE, steady);
    }

    /** Returns the groups of a launch that has work for so many. */
    public long groups(long wanted) {
        return steady && wanted > 0 ? mostGroups : Math.min(wanted, mostGroups);
    }

    /** Returns the number of groups that the source states, or 0. */
    int stated() {
        return steady ? mostGroups : 0;
    }
}
