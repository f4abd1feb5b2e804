package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a batch as two smaller ones, and joins their results into one that the whole could have given. A batch of several
 * pieces is cut between two of them, and a batch of one between two rows. The halves aggregate nothing: outputs for each
 * row suit any batch, and are joined by putting one after the other.
 */
public final class Halves {
    private final Plan plan;
    private final Batch whole;
    private final boolean byRows;

    /** The states that the halves' scans have left. */
    private final List<ScanState> states = new ArrayList<>(2);

    private Halves(Plan plan, Batch whole) {
        this.plan = plan;
        this.whole = whole;
        this.byRows = whole.pieces() == 1;
    }

    /** Runs a batch that has at least two grains. The runner is called on this thread, for one half after the other. */
    public static Result run(Plan plan, Batch batch, Function<Batch, Result> runner) {
        return new Halves(plan, batch).run(runner);
    }

    private Result run(Function<Batch, Result> runner) {
        List<List<Output>> outputs = new ArrayList<>(2);
        for (Batch half : byRows ? slices() : runsOfPieces()) {
            if (!(runner.apply(withState(half)) instanceof Result.Outputs result)) {
                return new Result.Flagged();
            }
            outputs.add(result.byTerminal());
        }
        if (states.size() == 2) {
            List<Object> last = states.get(1).fields();
            whole.transition().leave(whole, byRows ? zip(states.get(0).fields(), last, Halves::concat) : last);
        }
        return new Result.Outputs(IntStream.range(0, plan.terminals().size())
                .mapToObj(i -> join(
                        plan.terminals().get(i),
                        outputs.get(0).get(i),
                        outputs.get(1).get(i)))
                .toList());
    }

    private List<Batch> slices() {
        Batch.SlicedArray shared = whole.whole();
        List<Column> columns = whole.columns();
        if (shared == null) {
            // Slices tell the length of the whole from its array, and one that is being reused may be longer.
            shared = new Batch.SlicedArray();
            columns = columns.stream()
                    .map(column -> Column.of(column.element(), column.element().resize(column.piece(0), whole.size())))
                    .toList();
        }
        int cut = whole.size() / 2;
        return List.of(
                slice(columns, whole.offset(), cut, shared),
                slice(columns, whole.offset() + cut, whole.size() - cut, shared));
    }

    /** The arrays of items can be most of a batch, so a slice takes only those of its own rows. */
    private Batch slice(List<Column> all, int offset, int size, Batch.SlicedArray shared) {
        List<Column> columns = new ArrayList<>(all);
        List<Table> own = new ArrayList<>();
        for (Table table : whole.tablesBrought()) {
            int[] starts = ((int[]) all.get(table.index().starts()).piece(0)).clone();
            own.add(table.ofRows(
                    starts, (int[]) all.get(table.index().lengths()).piece(0), offset, offset + size));
            columns.set(table.index().starts(), Column.of(Element.INT, starts));
        }
        Captures captures = own.isEmpty() ? whole.captures() : whole.captures().filledFrom(own);
        return Batch.ofSlice(columns, captures, offset, size, false, shared);
    }

    private List<Batch> runsOfPieces() {
        return List.of(pieces(0, whole.pieces() / 2), pieces(whole.pieces() / 2, whole.pieces()));
    }

    private Batch pieces(int from, int to) {
        List<Column> columns = whole.columns().stream()
                .map(column -> new Column(column.element(), Arrays.copyOfRange(column.pieces(), from, to)))
                .toList();
        int[] starts = IntStream.rangeClosed(from, to)
                .map(piece -> whole.start(piece) - whole.start(from))
                .toArray();
        return Batch.ofArrays(columns, whole.captures(), starts, to - from, false);
    }

    /** Later frames start from the state that earlier ones left. The slices of one frame all start from the same. */
    private Batch withState(Batch half) {
        if (!plan.hasState()) {
            return half;
        }
        ScanState before = byRows || states.isEmpty() ? whole.transition().before() : states.get(0);
        return half.making(Transition.ofPart(before, states::add));
    }

    private Output join(Terminal terminal, Output first, Output second) {
        if (first instanceof Output.Arrays a && second instanceof Output.Arrays b) {
            // Slices write their values into one array.
            return byRows && terminal instanceof Terminal.Values
                    ? a
                    : new Output.Arrays(byPiece(a.arrays(), b.arrays(), Halves::concat));
        } else if (first instanceof Output.Selected a && second instanceof Output.Selected b) {
            return new Output.Selected(
                    byPiece(a.indexes(), b.indexes(), (x, y) -> (int[]) concat(x, y)),
                    byPiece(a.values(), b.values(), Halves::concat));
        } else if (first instanceof Output.Summarized a && second instanceof Output.Summarized b) {
            return new Output.Summarized(byPiece(List.of(a.moments()), List.of(b.moments()), Moments::merge)
                    .toArray(Moments[]::new));
        } else if (first instanceof Output.Bucketed a && second instanceof Output.Bucketed b) {
            return new Output.Bucketed((int[]) concat(a.codes(), b.codes()), (double[]) concat(a.values(), b.values()));
        } else if (first instanceof Output.Sampled a && second instanceof Output.Sampled b) {
            return new Output.Sampled((double[]) concat(a.samples(), b.samples()));
        } else if (first instanceof Output.Marked a && second instanceof Output.Marked b) {
            byte[] marks = a.counts();
            return marks == null ? a : new Output.Marked((byte[]) concat(marks, Objects.requireNonNull(b.counts())));
        }
        throw new IllegalStateException("Halves that aggregate nothing gave " + first + " and " + second);
    }

    /** Joins what each half has for each of its pieces. */
    private <T> List<T> byPiece(List<T> first, List<T> second, BiFunction<T, T, T> ofOnePiece) {
        return byRows
                ? zip(first, second, ofOnePiece)
                : Stream.concat(first.stream(), second.stream()).toList();
    }

    private static <T> List<T> zip(List<T> first, List<T> second, BiFunction<T, T, T> join) {
        return IntStream.range(0, first.size())
                .mapToObj(i -> join.apply(first.get(i), second.get(i)))
                .toList();
    }

    private static Object concat(Object first, Object second) {
        int length = Array.getLength(first);
        Object both = Array.newInstance(first.getClass().componentType(), length + Array.getLength(second));
        System.arraycopy(first, 0, both, 0, length);
        System.arraycopy(second, 0, both, length, Array.getLength(second));
        return both;
    }
}
