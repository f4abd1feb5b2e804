package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.FailedCall;
import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.internal.lambda.ItemPath;
import io.gpuflux.internal.lambda.ThrownOnItem;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a batch's items, on the thread of the worker that is about to run it.
 *
 * <p>Every column is read for every item, whether or not Java would have got to it. That costs nothing for a null or a
 * short array, which generated code tests for. But a method may throw, which is slow. So once a call has thrown it is
 * <em>guarded</em>: the items are read without it, the plan's own conditions say where Java would make it, and they are
 * read again with the call made only there.
 */
final class ItemLoad implements Loader.Loaded {
    private final ItemColumns source;
    private final Object[] items;
    private final Batch unread;
    private final Loader.Workspace workspace;
    private final List<Column> columns = new ArrayList<>();
    private final Object[] arrays;

    // These are indexed by column, and are null for columns of other kinds.
    private final @Nullable BatchTable[] tables;

    /** For a guarded call, the rows for which it is made. */
    private final @Nullable BitSet[] allowed;

    private final Map<Place, Throwable> thrown = new HashMap<>();

    private record Place(int column, int row) {}

    ItemLoad(ItemColumns source, Object[] items, Batch unread, Loader.Workspace workspace) {
        this.source = source;
        this.items = items;
        this.unread = unread;
        this.workspace = workspace;
        List<Element> elements = source.elements();
        arrays = new Object[elements.size()];
        tables = new BatchTable[arrays.length];
        allowed = new BitSet[arrays.length];
        for (int column = 0; column < arrays.length; column++) {
            arrays[column] = workspace.array(column, elements.get(column), unread.size());
            columns.add(Column.of(elements.get(column), arrays[column]));
        }
        source.guarded.forEach(call -> allowed[call] = new BitSet());
    }

    Loader.Loaded run(Plan plan) {
        read();
        // One call's result may decide whether Java gets to another, so this goes on until no more rows turn up.
        for (boolean more = true; more; ) {
            more = false;
            for (int call = 0; call < allowed.length; call++) {
                BitSet rows = allowed[call];
                if (rows != null && allowWhereReached(plan, call, rows)) {
                    read();
                    more = true;
                }
            }
        }
        return this;
    }

    @Override
    public Batch batch() {
        List<Table> brought = new ArrayList<>();
        for (int column = 0; column < tables.length; column++) {
            BatchTable table = tables[column];
            if (table != null) {
                ItemColumn lengths =
                        new ItemColumn(Kind.LENGTH, source.columns.get(column).path());
                brought.add(table.table(new Table.Index(column, source.columns.indexOf(lengths))));
            }
        }
        return unread.loaded(columns, unread.captures().filledFrom(brought));
    }

    @Override
    public Throwable cause(int row, Throwable found) {
        if (found instanceof ThrownOnItem thrownOn) {
            return thrownOn.on(items[row]);
        }
        return found instanceof FailedCall failed
                ? thrown.getOrDefault(
                        new Place(source.columns.indexOf(new ItemColumn(Kind.THREW, failed.call())), row), found)
                : found;
    }

    /** Generated code asks before each call, given the column that says whether it threw. */
    boolean allows(int call, int row) {
        BitSet rows = allowed[call];
        if (rows == null || rows.get(row)) {
            return true;
        }
        ((byte[]) arrays[call])[row] = 1;
        return false;
    }

    /** Generated code hands over what a call threw. */
    void threw(Throwable exception, int call, int row) {
        ((byte[]) arrays[call])[row] = 1;
        thrown.put(new Place(call, row), exception);
        BitSet rows = allowed[call];
        if (rows == null) {
            rows = new BitSet();
            rows.set(0, row);
            allowed[call] = rows;
            source.guarded.add(call);
        }
        rows.clear(row);
    }

    /**
     * Generated code hands over an array for a table. Its start and its length are stored together, so that no kernel
     * reads outside the table even if the item changes meanwhile.
     */
    void append(@Nullable Object array, int start, int length, int row) {
        ((int[]) arrays[start])[row] =
                array == null ? 0 : Objects.requireNonNull(tables[start]).add(array);
        ((int[]) arrays[length])[row] = array == null ? 0 : Array.getLength(array);
    }

    private void read() {
        for (int column = 0; column < source.columns.size(); column++) {
            ItemColumn read = source.columns.get(column);
            if (read.kind() == Kind.THREW) {
                Arrays.fill((byte[]) arrays[column], 0, unread.size(), (byte) 0);
            } else if (read.kind() == Kind.START) {
                tables[column] = new BatchTable(read, workspace, arrays.length + column);
            }
        }
        try {
            source.reader().read(items, unread.size(), arrays, this);
        } catch (ClassCastException e) {
            requireDeclaredClasses();
            throw e;
        }
    }

    /** An unchecked cast upstream lets any object through. */
    private void requireDeclaredClasses() {
        List<ItemPath> roots = source.columns.stream()
                .flatMap(ItemColumn::steps)
                .filter(ItemPath.Root.class::isInstance)
                .distinct()
                .toList();
        for (int row = 0; row < unread.size(); row++) {
            for (ItemPath root : roots) {
                if (!root.type().isInstance(items[row])) {
                    String message =
                            "The operator is for items of " + root.type() + ", but got one of " + items[row].getClass();
                    throw new Loader.BadItem(row, new ClassCastException(message));
                }
            }
        }
    }

    /** Returns whether a call is now allowed for more rows. */
    private boolean allowWhereReached(Plan plan, int call, BitSet rows) {
        Output output = workspace.run(source.guard(plan, call), batch()).output(0);
        int[] reached = (int[]) ((Output.Arrays) output).arrays().get(0);
        // A row that is reached and has thrown ends the stream, so those after it do not matter.
        int end = thrown.keySet().stream()
                .filter(place -> place.column() == call && reached[place.row()] != 0)
                .mapToInt(Place::row)
                .min()
                .orElse(unread.size());
        int before = rows.cardinality();
        for (int row = 0; row < end; row++) {
            if (reached[row] != 0) {
                rows.set(row);
            }
        }
        return rows.cardinality() > before;
    }
}
