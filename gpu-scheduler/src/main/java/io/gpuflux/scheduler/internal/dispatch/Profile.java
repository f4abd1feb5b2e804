package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.plan.Batch;

/** What has been learnt about one kind of work, by all channels that do it. Guarded by the scheduler's lock. */
final class Profile {
    private final boolean[] built;
    private final Router[] bySize = new Router[Long.SIZE];

    Profile(int places) {
        built = new boolean[places];
    }

    /** Returns a batch's size as costs are scaled by it. Even an empty array costs something. */
    static long weight(Batch batch) {
        return Math.max(1, (long) batch.size() + batch.pieces());
    }

    /** Whether a device has built these kernels. If it has dropped them since, a lane builds them again. */
    boolean isBuilt(Place place) {
        return built[place.index];
    }

    void setBuilt(Place place, boolean isBuilt) {
        built[place.index] = isBuilt;
    }

    /** Returns the router for batches of about this weight: within a factor of two. */
    Router router(long weight) {
        int size = Long.numberOfLeadingZeros(weight);
        if (bySize[size] == null) {
            bySize[size] = new Router(built.length);
        }
        return bySize[size];
    }
}
