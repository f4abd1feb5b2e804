package io.gpuflux.scheduler.internal.plan;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that one run of a plan reads: typed columns, and the values that its lambdas capture. The rows come in
 * <em>pieces</em>: whole arrays, one slice of a large array, or one run of items. A batch is immutable, so it can run
 * again anywhere.
 */
public final class Batch {
    /** What the slices of one input array share: its output arrays, or its failure. The first worker to need one makes it. */
    public static final class SlicedArray {
        // The search has a lock of its own, so that it holds up no worker that has results to write.
        private final Object searchLock = new Object();

        @GuardedBy("searchLock")
        private boolean searched;

        @GuardedBy("searchLock")
        private @Nullable RuntimeException failure;

        @GuardedBy("this")
        private final Map<Terminal.Values, Object> outputs = new HashMap<>();

        private @Nullable RuntimeException failure(Supplier<@Nullable RuntimeException> search) {
            synchronized (searchLock) {
                if (!searched) {
                    failure = search.get();
                    searched = true;
                }
                return failure;
            }
        }

        private synchronized Object output(Terminal.Values terminal, Element element, int length) {
            return outputs.computeIfAbsent(terminal, first -> element.newArray(length));
        }
    }

    /** Sorts a batch's rows into cells, on the thread of the worker that asks. */
    public interface Grouping {
        /** Returns the same every time: null if the cells cannot be known before the batch has run. */
        @Nullable
        Cells cells();
    }

    private final List<Column> columns;
    private final Captures captures;
    private final int[] starts;
    private final int pieces;
    private final int offset;
    private final boolean itemwise;
    private final boolean aggregable;
    private final @Nullable SlicedArray whole;
    private final @Nullable Grouping grouping;
    private final @Nullable Transition transition;
    private final @Nullable Loader loader;

    private Batch(
            List<Column> columns,
            Captures captures,
            int[] starts,
            int pieces,
            int offset,
            boolean itemwise,
            boolean aggregable,
            @Nullable SlicedArray whole,
            @Nullable Grouping grouping,
            @Nullable Transition transition,
            @Nullable Loader loader) {
        this.columns = columns;
        this.captures = captures;
        this.starts = starts;
        this.pieces = pieces;
        this.offset = offset;
        this.itemwise = itemwise;
        this.aggregable = aggregable;
        this.whole = whole;
        this.grouping = grouping;
        this.transition = transition;
        this.loader = loader;
    }

    /** Returns a batch of arrays. Piece i has the rows from {@code starts[i]} up to {@code starts[i + 1]}. */
    public static Batch ofArrays(
            List<Column> columns, Captures captures, int[] starts, int pieces, boolean aggregable) {
        return new Batch(columns, captures, starts, pieces, 0, false, aggregable, null, null, null, null);
    }

    /** Returns a batch of so many arrays of one length, for a step inside a run. */
    public static Batch ofVectors(List<Column> columns, Captures captures, int count, int length) {
        int[] starts = new int[count + 1];
        Arrays.setAll(starts, piece -> piece * length);
        return ofArrays(columns, captures, starts, count, false);
    }

    /** Returns a part of one array. */
    public static Batch ofSlice(
            List<Column> columns, Captures captures, int offset, int size, boolean aggregable, SlicedArray whole) {
        return new Batch(columns, captures, new int[] {0, size}, 1, offset, false, aggregable, whole, null, null, null);
    }

    /** Returns a batch of one piece, each of whose rows is an element of the stream. */
    public static Batch ofItems(List<Column> columns, Captures captures, int size, boolean aggregable) {
        return new Batch(columns, captures, new int[] {0, size}, 1, 0, true, aggregable, null, null, null, null);
    }

    /** Returns a batch of items that has no columns until it is {@link #loaded}. */
    public static Batch ofUnread(Loader loader, Captures captures, int size, boolean aggregable) {
        return new Batch(List.of(), captures, new int[] {0, size}, 1, 0, true, aggregable, null, null, null, loader);
    }

    /** Returns what reads its columns, or null if it has them. */
    public @Nullable Loader loader() {
        return loader;
    }

    /** Returns the same rows with the columns that its loader has read, and with the tables that came with them. */
    public Batch loaded(List<Column> read, Captures filled) {
        return new Batch(read, filled, starts, pieces, offset, itemwise, aggregable, whole, grouping, transition, null);
    }

    public List<Column> columns() {
        return columns;
    }

    /** Returns the scalars and tables that the plan's nodes refer to. */
    public Captures captures() {
        return captures;
    }

    /** Returns the tables that hold its items' arrays, once it is loaded. */
    public List<Table> tablesBrought() {
        return captures.tables().stream().filter(Table::isBrought).distinct().toList();
    }

    /** Returns the same rows with other captured values. */
    public Batch with(Captures other) {
        return new Batch(
                columns, other, starts, pieces, offset, itemwise, aggregable, whole, grouping, transition, loader);
    }

    /** Returns the same pieces of other columns, for a later step of the same run. */
    public Batch withColumns(List<Column> others) {
        return new Batch(others, captures, starts, pieces, offset, itemwise, aggregable, null, grouping, null, null);
    }

    /** Returns the same rows, with the state of a plan's scans. */
    public Batch making(Transition step) {
        return new Batch(
                columns, captures, starts, pieces, offset, itemwise, aggregable, whole, grouping, step, loader);
    }

    /** Returns the state of the scans. It is only for a plan that has some. */
    public Transition transition() {
        return Objects.requireNonNull(transition);
    }

    /** Returns the same rows, which a back end may aggregate by cell. Their {@link #head} has no cells. */
    public Batch groupedBy(Grouping cells) {
        return new Batch(
                columns, captures, starts, pieces, offset, itemwise, aggregable, whole, cells, transition, loader);
    }

    /** Returns the rows' cells, which the first call works out. If it is null, aggregates are wanted for each row. */
    public @Nullable Cells cells() {
        return grouping == null ? null : grouping.cells();
    }

    /** Returns what it shares with the other slices of its array, or null if it is no slice. */
    @Nullable
    SlicedArray whole() {
        return whole;
    }

    public int pieces() {
        return pieces;
    }

    /** Returns the rows in all pieces. */
    public int size() {
        return starts[pieces];
    }

    /** Returns the rows before a piece. */
    public int start(int piece) {
        return starts[piece];
    }

    public int length(int piece) {
        return starts[piece + 1] - starts[piece];
    }

    /** Returns where each piece begins in its array, which is also the position of its first value. */
    public int offset() {
        return offset;
    }

    /** Whether each row is an element of the stream, so that it fails alone. Otherwise each array is one. */
    public boolean itemwise() {
        return itemwise;
    }

    /** Whether all its rows go to the same results, as they do within one window and with no keys, so counts will do. */
    public boolean aggregable() {
        return aggregable;
    }

    /** Returns the length of the array that a piece is, or is a slice of. */
    public int wholeLength(int piece) {
        return whole == null ? length(piece) : Array.getLength(columns.get(0).piece(piece));
    }

    /** Returns the array that takes a piece's values for a terminal, from {@link #offset} on. */
    public Object newOutput(Plan plan, Terminal.Values terminal, int piece) {
        Element element = plan.last().element(terminal.value());
        int length = plan.outputLength(wholeLength(piece));
        return whole == null ? element.newArray(length) : whole.output(terminal, element, length);
    }

    /** Returns what a search of a piece's whole array finds. The slices of one array make one search between them. */
    public @Nullable RuntimeException searchOnce(Supplier<@Nullable RuntimeException> search) {
        return whole == null ? search.get() : whole.failure(search);
    }

    /** Returns the batch of the first so many elements, fewer than it has. */
    public Batch head(int elements) {
        if (loader != null && elements > 0) {
            return ofUnread(loader, captures, elements, aggregable);
        }
        Batch head = itemwise && elements > 0
                ? ofItems(columns, captures, elements, aggregable)
                : ofArrays(columns, captures, starts, elements, aggregable);
        return transition == null ? head : head.making(new Transition(transition.before(), null));
    }
}
