package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.ScanState;
import io.gpuflux.scheduler.internal.plan.Transition;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Hands the state of one subscription's scans from each batch to the next, so that a batch starts only when the one
 * before it has taken its steps. If that one never does, because it has failed for good, the stream ends there.
 *
 * <p>Batches are added under the batcher's lock. Workers pass the state on.
 */
final class StateRelay {
    /** The state that the latest batch will leave. */
    private @Nullable CompletableFuture<ScanState> latest;

    /** Gives a batch, or the slices of a frame, the next turn. The transition comes when that turn does. */
    CompletableFuture<Transition> add(Plan plan, Batch first) {
        CompletableFuture<ScanState> before = latest != null
                ? latest
                : CompletableFuture.completedFuture(ScanState.initial(plan, first.wholeLength(0)));
        CompletableFuture<ScanState> after = new CompletableFuture<>();
        latest = after;
        return before.thenApply(state -> new Transition(state, after::complete));
    }
}
