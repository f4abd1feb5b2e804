package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Expression;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Numbers the columns of one lambda over items after another, so that each is read once. It is for one thread. */
public final class SharedColumns {
    private final Map<ItemColumn, Integer> numbers = new LinkedHashMap<>();

    /** Starts with some columns, which keep their numbers. */
    public SharedColumns(List<ItemColumn> first) {
        first.forEach(this::number);
    }

    /** Returns a function's expression over the shared columns. One that reads no item stays as it is. */
    public Expression add(ItemFunction function) {
        List<ItemColumn> own = function.columns();
        return own.isEmpty()
                ? function.expression()
                : function.expression().withColumns(column -> number(own.get(column)));
    }

    public List<ItemColumn> columns() {
        return List.copyOf(numbers.keySet());
    }

    private int number(ItemColumn column) {
        return numbers.computeIfAbsent(column, added -> numbers.size());
    }
}
