package io.gpuflux.internal.stream;

import io.gpuflux.internal.lambda.LiveView;
import io.gpuflux.internal.lambda.ThrownWithLive;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some elements on their way through the engine: one batch of them, or all the slices of a large one. The slices stay
 * together so that, if one fails, none counts. Workers fill in the outcomes, and the drain reads it once all are there.
 */
public final class PendingResult implements Backlog.Entry {
    private final Plan plan;
    final List<Batch> batches;
    final long weight;

    private final List<Object> elements;
    private final Labels[] labels;
    private final Arrivals arrivals;
    private final Outcome[] outcomes;
    private final AtomicInteger unfinished;

    /** Why its batches could not be started. It is no outcome, since the heap may have no room for one. */
    private volatile @Nullable Throwable failure;

    /** One for each batch, if the outlet wants its results by cell. They are made before any batch is submitted. */
    private GroupedRun[] groupings = {};

    PendingResult(
            Plan plan, List<Batch> batches, long weight, List<Object> elements, Labels[] labels, Arrivals arrivals) {
        this.plan = plan;
        this.batches = batches;
        this.weight = weight;
        this.elements = elements;
        this.labels = labels;
        this.arrivals = arrivals;
        this.outcomes = new Outcome[batches.size()];
        this.unfinished = new AtomicInteger(batches.size());
    }

    /** Returns the outcomes that count, each with a result. More than one are the slices of one element. */
    public List<Outcome> results() {
        boolean empty = (outcomes.length == 1 && failure == null) ? outcomes[0].result() == null : error() != null;
        return empty ? List.of() : Arrays.asList(outcomes);
    }

    /** Returns the plan that it ran. A live value can change that between two results, and its outputs' sizes too. */
    public Plan plan() {
        return plan;
    }

    /** Returns the same input with other results. It must have finished. */
    PendingResult with(BiFunction<Batch, Result, Result> other) {
        PendingResult view = new PendingResult(plan, batches, weight, elements, labels, arrivals);
        Throwable unstarted = failure;
        if (unstarted != null) {
            view.fail(unstarted);
            return view;
        }
        for (int i = 0; i < outcomes.length; i++) {
            Batch batch = outcomes[i].batch();
            Result result = outcomes[i].result();
            view.finish(i, new Outcome(batch, result == null ? null : other.apply(batch, result), outcomes[i].error()));
        }
        return view;
    }

    /** Returns the results of its first so many arrays. There are none if a back end has added them up with the rest. */
    PendingResult head(int arrays) {
        Batch batch = outcomes[0].batch();
        Result result = arrays == 0
                ? null
                : Objects.requireNonNull(outcomes[0].result()).head(arrays, batch.pieces());
        PendingResult view = new PendingResult(plan, batches.subList(0, 1), weight, elements, labels, arrivals);
        view.finish(0, new Outcome(batch.head(result == null ? 0 : arrays), result, null));
        return view;
    }

    /** Returns how many of its arrays end before a row of its output. */
    public int arraysBefore(int row) {
        Batch batch = batches.get(0);
        int arrays = 0;
        while (arrays + 1 < batch.pieces() && plan.outputSize(batch.head(arrays + 1)) <= row) {
            arrays++;
        }
        return arrays;
    }

    public List<Column> columns() {
        return batches.get(0).columns();
    }

    /** Returns the very objects that upstream emitted, or nothing if they were copied and let go. */
    public List<Object> elements() {
        return elements;
    }

    /** Returns the keys and times of a piece's whole array, if the inlet keeps them. */
    public Labels labels(int piece) {
        return labels[piece];
    }

    public Arrivals arrivals() {
        return arrivals;
    }

    /** Returns the elements that have results: all of them, or those before a failing one. */
    public List<Object> processed() {
        int processed = results().stream()
                .map(Outcome::batch)
                .mapToInt(batch -> batch.itemwise() ? batch.size() : batch.pieces())
                .sum();
        return elements.subList(0, Math.min(processed, elements.size()));
    }

    /** Returns the failing element and those after it, which have no results. */
    List<Object> unprocessed() {
        return elements.subList(processed().size(), elements.size());
    }

    /** Returns the cells of one of the {@link #results}, if it is by cell. */
    public @Nullable GroupedRun grouping(int batch) {
        return groupings.length == 0 ? null : groupings[batch];
    }

    /** Has its results reduced by cell, given the rows of the stream before it. Returns those and its own. */
    long groupBy(Grouper grouper, long rowsBefore, boolean filtered) {
        long rows = rowsBefore;
        groupings = new GroupedRun[batches.size()];
        for (int i = 0; i < groupings.length; i++) {
            groupings[i] = new GroupedRun(grouper, this, batches.get(i), rows, filtered);
            rows += batches.get(i).size();
        }
        return rows;
    }

    /** Returns its batches as back ends are to get them. */
    List<Batch> toRun() {
        return groupings.length == 0
                ? batches
                : IntStream.range(0, groupings.length)
                        .mapToObj(i -> batches.get(i).groupedBy(groupings[i]))
                        .toList();
    }

    void finish(int batch, Outcome outcome) {
        Outcome made = outcome.error() instanceof ThrownWithLive thrown
                        && batches.get(batch).captures().origin() instanceof LiveView values
                ? new Outcome(outcome.batch(), outcome.result(), thrown.with(values))
                : outcome;
        outcomes[batch] = groupings.length == 0 ? made : groupings[batch].reduce(made);
        unfinished.decrementAndGet();
    }

    /** Ends it with an error, because its batches could not all be started. */
    void fail(Throwable thrown) {
        failure = thrown;
        unfinished.set(0);
    }

    boolean isFinished() {
        return unfinished.get() <= 0;
    }

    @Nullable
    Throwable error() {
        if (failure != null) {
            return failure;
        }
        for (Outcome outcome : outcomes) {
            if (outcome.error() != null) {
                return outcome.error();
            }
        }
        return null;
    }
}
