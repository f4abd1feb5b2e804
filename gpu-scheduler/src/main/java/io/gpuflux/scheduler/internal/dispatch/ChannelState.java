package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one channel. Guarded by the scheduler's lock. */
final class ChannelState {
    final Plan plan;
    final Tuning tuning;
    final Profile profile;
    final Engine.Listener listener;

    /** The batches that have nowhere to go until a build ends. */
    final List<Job> waiting = new ArrayList<>();

    /** Why the tuning cannot be run. It ends every batch from then on. */
    @Nullable
    RuntimeException refusal;

    boolean closed;

    private final Readiness[] readiness;

    ChannelState(Plan plan, Tuning tuning, Profile profile, Engine.Listener listener, int places) {
        this.plan = plan;
        this.tuning = tuning;
        this.profile = profile;
        this.listener = listener;
        this.readiness = new Readiness[places];
    }

    int places() {
        return readiness.length;
    }

    /** Starts afresh with each of a device's contexts, so that no batch waits on a lane for a suspect driver to build. */
    Readiness on(DeviceQueue place) {
        if (readiness[place.index] == null || readiness[place.index].context != place.context()) {
            readiness[place.index] = new Readiness(place.context(), profile.isBuilt(place));
        }
        return readiness[place.index];
    }
}
