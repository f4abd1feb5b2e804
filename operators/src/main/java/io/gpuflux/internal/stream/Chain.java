package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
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

    /** What all its subscriptions share. */
    record Prepared(Plan plan, Engine.Binding binding, Supplier<BatchLimits> limits) {}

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

    /** The next chain's inlet and this one's outlet fall away: the data stays on the device. */
    public <C> Chain<A, C> then(Chain<?, C> next) {
        return new Chain<>(
                settings, concat(operators, next.operators), inlet, concat(stages, next.stages), next.outlet, this);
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
        return prepared().plan();
    }

    Prepared prepared() {
        Prepared known = prepared;
        if (known == null) {
            Plan plan = Fusion.fuse(inlet.columns(), stages);
            Engine.Binding binding = settings.engine().bind(plan, settings.tuning());
            known = new Prepared(plan, binding, BatchLimits.following(this, plan, binding::sizes));
            prepared = known;
        }
        return known;
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
