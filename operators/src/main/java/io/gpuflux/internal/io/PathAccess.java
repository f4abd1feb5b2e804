package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets a back end's own loops follow the paths of some columns. */
final class PathAccess implements ItemAccess {
    private final List<ItemColumn> columns;
    private final Map<Object, Object> instances = Collections.synchronizedMap(new WeakHashMap<>());

    private PathAccess(List<ItemColumn> columns) {
        this.columns = columns;
    }

    /**
     * Returns null if the columns must be copied out. A table must be, and so must what a call of the user's gives, since
     * each loop that needs it would make the call again.
     */
    static @Nullable ItemAccess of(List<ItemColumn> columns) {
        long steps = columns.stream().flatMap(ItemColumn::steps).distinct().count();
        long tests =
                columns.stream().filter(column -> column.kind() != Kind.VALUE).count();
        boolean plain =
                columns.stream().noneMatch(column -> column.kind() == Kind.START || column.kind() == Kind.THREW);
        return plain && (steps + tests) * PathWriter.STEP_BYTES <= MOST_BYTES ? new PathAccess(columns) : null;
    }

    @Override
    public IntConsumer writer(HiddenClass<?> into, int item) {
        PathWriter paths = new PathWriter(into, item, PathWriter.Calls.UNGUARDED);
        return column -> paths.push(columns.get(column));
    }

    @Override
    public Object instance(Object key, Supplier<?> maker) {
        return instances.computeIfAbsent(key, first -> maker.get());
    }
}
