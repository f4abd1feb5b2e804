package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one subscription's assigner and makes its results. It works in short steps and gives way after a few, so the
 * drain can end its turn whatever the size of a block, a window or a set of keys.
 */
final class HistogramWriter<R> implements Outlet.Writer<R> {
    private static final int SAMPLES_IN_A_STEP = 1024;
    private static final int STEPS_IN_A_POLL = 16;

    private final Plan plan;
    private final boolean keyed;
    private final SeriesLimit limit;
    private final WindowAssigner<R> assigner;
    private final Queue<Span> spans = new ArrayDeque<>();
    private int counted;
    private @Nullable Resumable<R> making;
    private boolean busy;
    private boolean ended;

    /** Thrown once the open windows have been emitted, as they are before any other error. */
    private @Nullable RuntimeException overLimit;

    HistogramWriter(Plan plan, boolean keyed, SeriesLimit limit, WindowAssigner<R> assigner) {
        this.plan = plan;
        this.keyed = keyed;
        this.limit = limit;
        this.assigner = assigner;
    }

    @Override
    public void accept(PendingResult finished) {
        int inInput = 0;
        for (Outcome outcome : finished.results()) {
            Batch batch = outcome.batch();
            Result result = Objects.requireNonNull(outcome.result());
            int inResult = 0;
            for (int piece = 0; piece < (keyed ? batch.pieces() : 1); piece++) {
                int size = keyed ? batch.length(piece) : plan.outputSize(batch);
                if (size > 0) {
                    spans.add(new Span(finished, batch, result, piece, inResult, inInput, size));
                }
                inResult += size;
                inInput += size;
            }
        }
    }

    @Override
    public void tick(long epochMillis, long quietMillis) {
        assigner.tick(epochMillis, quietMillis);
    }

    @Override
    public long nextTick() {
        return assigner.nextTick();
    }

    @Override
    public void finish(boolean failed) {
        ended = true;
        assigner.finish(failed);
    }

    @Override
    public @Nullable R poll() {
        busy = false;
        for (int step = 0; step < STEPS_IN_A_POLL; step++) {
            making = making == null ? assigner.poll() : making;
            if (making != null) {
                R value = making.step();
                if (value != null) {
                    making = null;
                    return value;
                }
            } else if (overLimit != null) {
                throw overLimit;
            } else if (ended || !countSome()) {
                return null;
            }
        }
        busy = true;
        return null;
    }

    @Override
    public boolean isBusy() {
        return busy;
    }

    /** Returns false if there was nothing to do. */
    private boolean countSome() {
        Footprint held = assigner.footprint();
        overLimit = limit.check(held);
        if (overLimit != null) {
            spans.clear();
            finish(true);
            return true;
        }
        Span span = spans.peek();
        if (span == null) {
            return false;
        }
        // A sample adds one series at most, so the stream ends at the very one that passes the limit.
        long most = Math.max(1, Math.min(SAMPLES_IN_A_STEP, keyed ? limit.series() - held.series() : Long.MAX_VALUE));
        int to = span.divisible() ? (int) Math.min(span.size(), counted + most) : span.size();
        counted = assigner.count(span, counted, to);
        if (counted == span.size()) {
            spans.remove();
            counted = 0;
        }
        return true;
    }
}
