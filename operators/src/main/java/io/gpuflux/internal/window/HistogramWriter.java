package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.GroupedRun;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one subscription's assigner and makes its results. It works in short steps and gives way after a few, so the
 * drain can end its turn whatever the size of a block, a window or a set of keys.
 */
final class HistogramWriter<R> implements Outlet.Writer<R> {
    private static final int ENTRIES_IN_A_STEP = 1024;
    private static final int STEPS_IN_A_POLL = 16;

    private final SeriesLimit limit;
    private final WindowAssigner<R> assigner;
    private final Deque<Span> spans = new ArrayDeque<>();
    private int counted;

    /** The result that is being counted, and the last of its rows that has been. */
    private @Nullable PendingResult input;

    private int lastRow;
    private @Nullable Resumable<R> making;
    private boolean busy;
    private boolean ended;

    /** Thrown once the open windows have been emitted, as they are before any other error. */
    private @Nullable RuntimeException overLimit;

    HistogramWriter(SeriesLimit limit, WindowAssigner<R> assigner) {
        this.limit = limit;
        this.assigner = assigner;
    }

    @Override
    public void accept(PendingResult finished) {
        input = finished;
        lastRow = 0;
        int inInput = 0;
        List<Outcome> results = finished.results();
        for (int i = 0; i < results.size(); i++) {
            Batch batch = results.get(i).batch();
            Result result = Objects.requireNonNull(results.get(i).result());
            GroupedRun run = finished.grouping(i);
            int size = run == null
                    ? finished.plan().outputSize(batch)
                    : run.grouped().cells().count();
            if (size > 0) {
                spans.add(new Span(
                        finished.arrivals(),
                        batch,
                        result,
                        inInput,
                        size,
                        run == null ? null : run.grouped(),
                        run == null ? null : run.byRow()));
            }
            inInput += finished.plan().outputSize(batch);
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
    public int arraysBefore() {
        return input == null ? 0 : input.arraysBefore(lastRow);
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
            input = null;
            return false;
        }
        if (counted == 0 && span.byRow() != null && !assigner.takesCells(span)) {
            spans.remove();
            spans.addFirst(span.eachRow());
            return true;
        }
        // An entry adds one series at most, so the stream ends at the very one that passes the limit.
        long most = Math.max(
                1,
                Math.min(ENTRIES_IN_A_STEP, span.grouped() != null ? limit.series() - held.series() : Long.MAX_VALUE));
        int to = span.divisible() ? (int) Math.min(span.size(), counted + most) : span.size();
        counted = assigner.count(span, counted, to);
        lastRow = span.inInput() + counted - 1;
        if (counted == span.size()) {
            spans.remove();
            counted = 0;
        }
        return true;
    }
}
