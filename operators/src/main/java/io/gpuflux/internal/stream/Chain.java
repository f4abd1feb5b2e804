package io.gpuflux.internal.stream;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.LiveView;
import io.gpuflux.internal.lambda.SharedColumns;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One operator, or several that have fused. Any thread may use it. */
public final class Chain<A, B> {
    private final Settings settings;
    private final List<String> operators;
    private final Inlet<A> inlet;
    private final List<Stage> stages;
    private final Outlet<B> outlet;
    private final @Nullable Chain<A, ?> head;

    /** Made at first need, since all but the last chain of a run of operators are never subscribed to. */
    private volatile @Nullable Prepared prepared;

    /**
     * What all its subscriptions share, until a live value is set.
     *
     * @param captures what batches are to carry, which may be newer than what the plan was made with
     * @param live the live values that those were read from, which are also their origin
     */
    record Prepared(
            Plan plan,
            Engine.Binding binding,
            Supplier<BatchLimits> limits,
            Captures captures,
            LiveView live,
            @Nullable ItemSource items) {}

    public Chain(Settings settings, String operator, Inlet<A> inlet, List<Stage> stages, Outlet<B> outlet) {
        this(settings, List.of(operator), inlet, stages, outlet, null);
    }

    private Chain(
            Settings settings,
            List<String> operators,
            Inlet<A> inlet,
            List<Stage> stages,
            Outlet<B> outlet,
            @Nullable Chain<A, ?> head) {
        this.settings = settings;
        this.operators = operators;
        this.inlet = inlet;
        this.stages = stages;
        this.outlet = outlet;
        this.head = head;
    }

    /** The next chain's inlet and this one's outlet fall away, but for its taps: the data stays on the device. */
    public <C> Chain<A, C> then(Chain<?, C> next) {
        return then(next, inlet, concat(stages, next.stages));
    }

    /** Does the same where the two chains' inlets and stages have had to be rewritten into one. */
    public <C> Chain<A, C> then(Chain<?, C> next, Inlet<A> sharedInlet, List<Stage> allStages) {
        return new Chain<>(
                settings,
                concat(operators, next.operators),
                sharedInlet,
                allStages,
                TappedOutlet.replace(outlet, next.outlet),
                this);
    }

    /** Whether this is what {@link #then} made of that very chain. */
    public boolean continues(Chain<?, ?> other) {
        return other.equals(head);
    }

    public Settings settings() {
        return settings;
    }

    /** Returns the operators' names, for people. */
    public List<String> operators() {
        return operators;
    }

    public String name() {
        return String.join(" + ", operators);
    }

    public Inlet<A> inlet() {
        return inlet;
    }

    public List<Stage> stages() {
        return stages;
    }

    public Outlet<B> outlet() {
        return outlet;
    }

    public Plan plan() {
        Prepared now = prepared();
        return now.plan().with(now.captures());
    }

    /** Returns what its {@link #plan} reads from each item, which is nothing if upstream's thread makes the columns. */
    public List<ItemColumn> itemColumns() {
        ItemSource items = prepared().items();
        return items == null ? List.of() : items.columns();
    }

    /** Returns it with its live values as they are now, or throws if those cannot be translated. */
    Prepared prepared() {
        Prepared known = prepared;
        if (known == null || !known.live().isCurrent()) {
            known = prepare(known);
            prepared = known;
        }
        return known;
    }

    /** New numbers only change what batches carry. Another matrix, or a value that changes the code, needs a new plan. */
    private Prepared prepare(@Nullable Prepared earlier) {
        LiveView live = new LiveView();
        ItemSource items = earlier == null ? inlet.items() : earlier.items();
        SharedColumns columns = new SharedColumns(
                inlet.items() == null ? List.of() : inlet.items().columns());
        List<Stage> current = LiveStages.at(live, stages, columns);
        if (items != null) {
            TabledEntries entries = new TabledEntries(columns.columns());
            current = entries.rewrite(current);
            items = items.over(entries.columns);
        }
        Captures captures = earlier == null || !Objects.equals(items, earlier.items())
                ? null
                : earlier.plan().capturesOf(current);
        if (earlier != null && captures != null) {
            return new Prepared(earlier.plan(), earlier.binding(), earlier.limits(), captures.from(live), live, items);
        }
        Plan plan = Fusion.fuse(items == null ? inlet.columns() : items.elements(), current);
        Engine.Binding binding = settings.engine().bind(plan, settings.tuning());
        captures = live.isEmpty() ? plan.captures() : plan.captures().from(live);
        return new Prepared(plan, binding, BatchLimits.following(this, plan, binding::sizes), captures, live, items);
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
