package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Table;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lambda's expression without its captured values, and the accesses that read them from another instance of the same
 * lambda. Any thread may use it.
 */
final class CachedTranslation {
    private final Signature signature;
    private final Expression code;
    private final List<CapturedValues.Guard> guards;
    private final int[] scalars;
    private final Map<Integer, Integer> arrays;
    private final Map<Integer, Table> standIns = new HashMap<>();
    private final List<ItemColumn> columns;
    private final AtomicReferenceArray<WeakReference<Table>> latestTables;
    private final boolean usesJShells;

    /** It is null until this has been held to its lambda. */
    volatile @Nullable Verification verification;

    CachedTranslation(Signature signature, ItemFunction function, CapturedValues captured, Bindings bindings) {
        Expression expression = function.expression();
        this.columns = function.columns();
        this.signature = signature;
        this.code = expression.with(Captures.NONE);
        this.guards = captured.guards();
        this.usesJShells = classes().anyMatch(Remedies::isJShells);
        this.scalars = bindings.scalarSteps();
        this.arrays = bindings.arraySteps();
        List<Table> tables = expression.captures().tables();
        this.latestTables = new AtomicReferenceArray<>(tables.size());
        for (int slot = 0; slot < tables.size(); slot++) {
            latestTables.set(slot, new WeakReference<>(tables.get(slot)));
            if (!arrays.containsKey(slot)) {
                standIns.put(slot, tables.get(slot));
            }
        }
    }

    /** Returns the expression with this lambda's captured values, or null if one of them fails its guard. */
    @Nullable
    ItemFunction bind(Object lambda, Signature wanted, CaptureReader reader) {
        if (!signature.equals(wanted)) {
            return null;
        }
        List<@Nullable Object> values = new ArrayList<>(guards.size() + 1);
        values.add(lambda);
        for (CapturedValues.Guard guard : guards) {
            Object value = reader.read(guard.access(), values);
            if (!guard.admits(value)) {
                return null;
            }
            values.add(value);
        }
        long[] bits = new long[scalars.length];
        Arrays.setAll(bits, slot -> Primitive.bits(Access.at(values, scalars[slot])));
        Table[] tables = new Table[latestTables.length()];
        Arrays.setAll(tables, slot -> {
            Integer step = arrays.get(slot);
            return step == null ? standIns.get(slot) : table(slot, Access.at(values, step));
        });
        return new ItemFunction(code.with(new Captures(bits, List.of(tables))), columns);
    }

    /** Whether every class that this holds lives at least as long as the given one. */
    boolean isVisibleFrom(Class<?> type) {
        return classes().allMatch(held -> Members.outlives(held, type));
    }

    /** Whether the lambda captured or takes anything that was declared in JShell. */
    boolean usesJShells() {
        return usesJShells;
    }

    private Stream<Class<?>> classes() {
        return Stream.<Class<?>>concat(
                        Stream.concat(signature.classes(), columns.stream().flatMap(ItemColumn::classes)),
                        guards.stream().map(CapturedValues.Guard::type))
                .filter(Objects::nonNull);
    }

    /** Devices know a table by its identity, so reusing an equal one saves a transfer as well as the copy. */
    private Table table(int slot, Object array) {
        Table latest = latestTables.get(slot).get();
        Table table = TableSnapshots.snapshot(array, latest);
        if (table != latest) {
            latestTables.set(slot, new WeakReference<>(table));
        }
        return table;
    }
}
