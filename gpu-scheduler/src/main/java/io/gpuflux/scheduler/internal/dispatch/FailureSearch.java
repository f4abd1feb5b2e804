package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.backend.FallbackDevice.DirectRunner;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.ScanState;
import io.gpuflux.scheduler.internal.plan.Stage;
import io.gpuflux.scheduler.internal.plan.Transition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * Finds the first failing element of a flagged batch, and the exception that unfused operators would have thrown: that
 * of the earliest stage, at its earliest row, anywhere in the element's array.
 *
 * <p>Only a {@link Replay} can make the exception, and it is slow. So compiled <em>probes</em>, which keep a plan's
 * checks and have no output, pick out the few chunks of rows that are worth replaying.
 */
final class FailureSearch {
    private static final int CHUNK = 1024;

    private final Plan plan;
    private final DirectRunner runner;
    private final @Nullable Plan[] probes;

    /** The state of the scans before the element that is being searched. */
    private ScanState state = ScanState.NONE;

    FailureSearch(Plan plan, DirectRunner runner) {
        this.plan = plan;
        this.runner = runner;
        this.probes = new Plan[plan.stages().size() + 1];
    }

    /** Searches on the calling thread. Whatever that throws becomes the outcome's error. */
    static Engine.Outcome run(FallbackDevice fallback, Plan plan, Batch batch) {
        try (DirectRunner runner = fallback.newRunner()) {
            return new FailureSearch(plan.with(batch.captures()), runner).outcome(batch);
        } catch (Throwable thrown) {
            return new Engine.Outcome(batch.head(0), null, Errors.inJava(thrown));
        }
    }

    Engine.Outcome outcome(Batch batch) {
        Engine.Outcome failed = batch.itemwise() ? searchItems(batch) : searchArrays(batch);
        // A device's sums of a matrix row may differ in the last bit, and so take a branch that Java does not.
        return failed != null ? failed : new Engine.Outcome(batch, runner.runUnchecked(plan, batch), null);
    }

    private Engine.@Nullable Outcome searchItems(Batch batch) {
        Object[] arrays = arrays(batch, 0);
        for (int from = 0, to; from < batch.size(); from = to) {
            to = from + Math.min(CHUNK, batch.size() - from);
            if (isFlagged(plan.stages().size(), arrays, from, to)) {
                for (int item = from; item < to; item++) {
                    Replay.Thrown thrown = Replay.firstThrown(plan, state, arrays, item, item + 1);
                    if (thrown != null) {
                        return failedAt(batch, item, thrown.exception());
                    }
                }
            }
        }
        return null;
    }

    private Engine.@Nullable Outcome searchArrays(Batch batch) {
        state = plan.hasState() ? batch.transition().before() : ScanState.NONE;
        for (int piece = 0; piece < batch.pieces(); piece++) {
            Object[] arrays = arrays(batch, piece);
            int length = batch.wholeLength(piece);
            RuntimeException thrown = batch.searchOnce(() -> searchArray(arrays, length));
            if (thrown != null) {
                return failedAt(batch, piece, thrown);
            }
            if (plan.hasState() && piece + 1 < batch.pieces()) {
                stepOver(arrays, length);
            }
        }
        return null;
    }

    private void stepOver(Object[] frame, int length) {
        Plan probe = probe(plan.stages().size());
        Batch whole = Batch.ofArrays(columns(frame), probe.captures(), new int[] {0, length}, 1, false);
        runner.runUnchecked(probe, whole.making(new Transition(state, next -> state = next)));
    }

    /** After a failure, only an earlier stage can still come first. */
    private @Nullable RuntimeException searchArray(Object[] arrays, int length) {
        int chunk = plan.grain().vector() ? length : CHUNK;
        int stages = plan.stages().size();
        RuntimeException first = null;
        int from = 0;
        do {
            int to = from + Math.min(chunk, length - from);
            Replay.Thrown thrown =
                    isFlagged(stages, arrays, from, to) ? Replay.firstThrown(plan, state, arrays, from, to) : null;
            if (thrown != null && thrown.stage() < stages) {
                first = thrown.exception();
                stages = thrown.stage();
            }
            from = to;
        } while (from < length && probe(stages).canFail());
        return first;
    }

    private Engine.Outcome failedAt(Batch batch, int element, RuntimeException thrown) {
        Batch head = batch.head(element);
        return new Engine.Outcome(
                head, element == 0 ? null : runner.runUnchecked(plan, head), Exceptions.unwrap(thrown));
    }

    private boolean isFlagged(int stages, Object[] arrays, int from, int to) {
        Plan probe = probe(stages);
        Batch rows = Batch.ofSlice(columns(arrays), probe.captures(), from, to - from, false, new Batch.SlicedArray());
        return runner.run(probe, rows.making(new Transition(state, null))) instanceof Result.Flagged;
    }

    private List<Column> columns(Object[] arrays) {
        return IntStream.range(0, arrays.length)
                .mapToObj(column -> Column.of(plan.inputs().get(column), arrays[column]))
                .toList();
    }

    /** Returns the first so many stages, followed by two that drop every row. */
    private Plan probe(int stages) {
        Plan probe = probes[stages];
        if (probe == null) {
            List<Stage> checked = new ArrayList<>(plan.stages().subList(0, stages));
            checked.removeIf(Stage.Aggregate.class::isInstance);
            checked.add(new Stage.Map(zero(Type.INT)));
            checked.add(new Stage.Filter(zero(Type.BOOLEAN)));
            probe = Fusion.fuse(plan.inputs(), checked);
            probes[stages] = probe;
        }
        return probe;
    }

    private static Expression zero(Type type) {
        return new Expression(List.of(new Node.Constant(type, 0)), 0, List.of(), Captures.NONE);
    }

    private Object[] arrays(Batch batch, int piece) {
        return batch.columns().stream().map(column -> column.piece(piece)).toArray();
    }
}
