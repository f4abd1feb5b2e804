package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.Arrays;

/** What has been learnt about one kind of work, by all channels that do it. Guarded by the scheduler's lock. */
final class Profile {
    private static final long NOWHERE = -1;

    /** For each place, the context in which the kernels were built. */
    private final long[] builtIn;

    private final Router[] bySize = new Router[Long.SIZE];

    Profile(int places) {
        builtIn = new long[places];
        Arrays.fill(builtIn, NOWHERE);
    }

    /** Returns a batch's size as costs are scaled by it. Even an empty array costs something. */
    static long weight(Batch batch) {
        return Math.max(1, (long) batch.size() + batch.pieces());
    }

    /** Whether a device has built these kernels. If it has dropped them since, a lane builds them again. */
    boolean isBuilt(DeviceQueue place) {
        return builtIn[place.index] == place.context();
    }

    void setBuilt(DeviceQueue place, boolean isBuilt) {
        builtIn[place.index] = isBuilt ? place.context() : NOWHERE;
    }

    /** Returns the router for batches of about this weight: within a factor of two. */
    Router router(long weight) {
        int size = Long.numberOfLeadingZeros(weight);
        if (bySize[size] == null) {
            bySize[size] = new Router(builtIn.length);
        }
        return bySize[size];
    }
}
