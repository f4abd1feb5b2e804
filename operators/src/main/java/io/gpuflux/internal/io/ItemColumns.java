package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.FailedCall;
import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemPath;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.ItemSource;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The columns that some lambdas read from their items: each number once, however many of them read it. */
public final class ItemColumns implements ItemSource {
    final List<ItemColumn> columns;

    /** The columns that say whether a call threw, of those that once did. These calls are made only where Java would. */
    final Set<Integer> guarded = ConcurrentHashMap.newKeySet();

    private final List<Element> elements;
    private final Map<Plan, Map<Integer, Plan>> guards = Collections.synchronizedMap(new WeakHashMap<>());
    private volatile @Nullable ItemReader reader;

    public ItemColumns(List<ItemColumn> columns) {
        this.columns = columns;
        elements = columns.isEmpty()
                ? List.of(Element.BYTE)
                : columns.stream().map(ItemColumn::element).toList();
    }

    public <T> Inlet<T> inlet() {
        return new Inlet<>(Inlet.Kind.ITEMS, elements(), Inlet.Kept.ELEMENTS, 1, feed -> feed::addItem, this);
    }

    @Override
    public Loader loader(Object[] items) {
        return new Loader() {
            @Override
            public Loaded load(Plan plan, Batch batch, Workspace workspace) {
                return new ItemLoad(ItemColumns.this, items, batch, workspace).run(plan);
            }

            @Override
            public ItemAccess.@Nullable Items items() {
                ItemAccess access = reader().access;
                return access == null ? null : new ItemAccess.Items(items, access);
            }
        };
    }

    @Override
    public List<ItemColumn> columns() {
        return columns;
    }

    @Override
    public List<Element> elements() {
        return elements;
    }

    @Override
    public ItemSource over(List<ItemColumn> others) {
        return others.equals(columns) ? this : new ItemColumns(others);
    }

    ItemReader reader() {
        ItemReader known = reader;
        if (known == null) {
            known = ItemReader.of(columns);
            reader = known;
        }
        return known;
    }

    /** Returns the plan that is 1 for the rows where Java gets to a call that a column marks as not made. */
    Plan guard(Plan plan, int threw) {
        Check.Thrower call =
                new FailedCall.At((ItemPath.Call) columns.get(threw).path());
        return guards.computeIfAbsent(plan, first -> new ConcurrentHashMap<>())
                .computeIfAbsent(threw, first -> Fusion.failing(plan, check -> call.equals(check.thrower())));
    }
}
