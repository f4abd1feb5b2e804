package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Plan;
import org.jspecify.annotations.Nullable;

/** What the coordinator knows of one channel. */
final class ChannelState {
    final Plan plan;
    final Tuning tuning;
    final Profile profile;
    final Engine.Listener listener;

    /** Why the tuning cannot be run. It ends every batch from then on. */
    @Nullable
    RuntimeException refusal;

    /** Its key among the open channels. An identity hash would cost more than the rest of opening one. */
    long number;

    boolean closed;

    ChannelState(Plan plan, Tuning tuning, Profile profile, Engine.Listener listener) {
        this.plan = plan;
        this.tuning = tuning;
        this.profile = profile;
        this.listener = listener;
    }
}
