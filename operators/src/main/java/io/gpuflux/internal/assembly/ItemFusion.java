package io.gpuflux.internal.assembly;

import io.gpuflux.internal.io.ItemColumns;
import io.gpuflux.internal.io.KeptItemsOutlet;
import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemFunction;
import io.gpuflux.internal.lambda.SharedColumns;
import io.gpuflux.internal.stream.Chain;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Fuses a filter of items with the operator on items that follows it. Both then read from one set of columns. */
final class ItemFusion {
    private ItemFusion() {}

    static boolean applies(Chain<?, ?> previous, Chain<?, ?> next) {
        return previous.outlet() instanceof KeptItemsOutlet<?, ?> outlet
                && outlet.combiner() == null
                && next.inlet().items() != null;
    }

    static <A, B> Chain<A, B> fuse(Chain<A, ?> filter, Chain<?, B> next) {
        SharedColumns shared = new SharedColumns(columns(filter));
        List<Stage> stages = new ArrayList<>(filter.stages());
        stages.remove(KeptItemsOutlet.ROW_NUMBERS);
        if (next.outlet() instanceof KeptItemsOutlet<?, ?> outlet && outlet.combiner() != null) {
            stages.add(new Stage.Branch(List.of(KeptItemsOutlet.ROW_NUMBERS)));
        }
        for (Stage stage : next.stages()) {
            stages.add(stage.rewritten(function -> shared.add(new ItemFunction(function, columns(next)))));
        }
        return filter.then(next, new ItemColumns(shared.columns()).inlet(), List.copyOf(stages));
    }

    private static List<ItemColumn> columns(Chain<?, ?> chain) {
        return Objects.requireNonNull(chain.inlet().items()).columns();
    }
}
