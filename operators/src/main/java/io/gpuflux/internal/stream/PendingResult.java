package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One place in a subscription's order: a batch of whole elements, all the slices of one large element, a tick of the
 * clock, or the end. The slices of an element stay together so that, if one fails, none counts.
 */
public final class PendingResult {
    final List<Batch> batches;
    final Object[][] columns;
    final long weight;
    final boolean last;

    private final Arrivals arrivals;
    private final OptionalLong tick;
    private final @Nullable Throwable upstreamError;
    private final Outcome[] outcomes;
    private final AtomicInteger unfinished;

    private PendingResult(
            List<Batch> batches,
            Object[][] columns,
            long weight,
            Arrivals arrivals,
            OptionalLong tick,
            boolean last,
            @Nullable Throwable upstreamError) {
        this.batches = batches;
        this.columns = columns;
        this.weight = weight;
        this.arrivals = arrivals;
        this.tick = tick;
        this.last = last;
        this.upstreamError = upstreamError;
        this.outcomes = new Outcome[batches.size()];
        this.unfinished = new AtomicInteger(batches.size());
    }

    static PendingResult of(List<Batch> batches, Object[][] columns, long weight, Arrivals arrivals) {
        return new PendingResult(batches, columns, weight, arrivals, OptionalLong.empty(), false, null);
    }

    static PendingResult tick(long millis) {
        return new PendingResult(List.of(), new Object[0][], 0, new Arrivals(), OptionalLong.of(millis), false, null);
    }

    static PendingResult end(@Nullable Throwable error) {
        return new PendingResult(List.of(), new Object[0][], 0, new Arrivals(), OptionalLong.empty(), true, error);
    }

    /** Returns the outcomes that count, each with a result. More than one are the slices of one element. */
    public List<Outcome> results() {
        boolean empty = outcomes.length == 1 ? outcomes[0].result() == null : error() != null;
        return empty ? List.of() : Arrays.asList(outcomes);
    }

    /** Returns every column of the inlet, by piece: also the keys, times and items that no back end sees. */
    public Object[][] columns() {
        return columns;
    }

    public Arrivals arrivals() {
        return arrivals;
    }

    /** Returns the time of a tick. All elements that arrived before it are in earlier work. */
    public OptionalLong tick() {
        return tick;
    }

    /** Returns how many elements of failed work came before the failure. */
    int processedElements() {
        return results().stream()
                .map(Outcome::batch)
                .mapToInt(batch -> batch.itemwise() ? batch.size() : batch.pieces())
                .sum();
    }

    void finish(int batch, Outcome outcome) {
        outcomes[batch] = outcome;
        unfinished.decrementAndGet();
    }

    boolean isFinished() {
        return unfinished.get() == 0;
    }

    @Nullable
    Throwable error() {
        for (Outcome outcome : outcomes) {
            if (outcome.error() != null) {
                return outcome.error();
            }
        }
        return upstreamError;
    }
}
