package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the coordinator knows of one channel. */
final class ChannelState {
    final Plan plan;
    final Tuning tuning;
    final Profile profile;
    final Engine.Listener listener;

    /** Why the plan or its tuning cannot be run. It ends every batch from then on. */
    @Nullable
    RuntimeException refusal;

    /** The batches whose callbacks have not returned. It falls outside the scheduler's lock. */
    final AtomicInteger unfinished = new AtomicInteger();

    /** Its stream has ended. That is set outside the lock, so that it is known even if closing then fails. */
    volatile boolean ended;

    /** The error that may have cost it a batch. Its stream must fail, so it takes no more. */
    volatile @Nullable VirtualMachineError lostTo;

    // These three belong to OpenChannels.
    boolean closed = true;

    @Nullable
    ChannelState previous;

    @Nullable
    ChannelState next;

    /** Only the watchdog's thread touches it. */
    @Nullable
    ChannelState nextLost;

    ChannelState(Plan plan, Tuning tuning, Profile profile, Engine.Listener listener) {
        this.plan = plan;
        this.tuning = tuning;
        this.profile = profile;
        this.listener = listener;
    }
}
