package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Counters;
import io.gpuflux.scheduler.internal.jvm.codegen.Schedule;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves through a batch, a block of rows at a time. A block is small enough for its registers to stay in the first-level
 * cache. It may span many pieces, so that short arrays fill vectors too. It is for one thread.
 */
final class Block implements AutoCloseable {
    static final int MOST_ROWS = 512;

    private final Batch batch;
    private final Column[] columns;
    private final ItemAccess.@Nullable Items items;
    private final int pieceBase;
    private final int[] resultNodes;
    private final Counters[] counters;
    private final Scratch scratch;

    private boolean spansPieces = true;

    private @Nullable Schedule schedule;
    private @Nullable Uniforms uniforms;

    private Object[] arrays = {};
    private @Nullable Object[] gathered = {};

    private int start;
    private int rows;
    private int firstPiece;
    private int lastPiece;
    private boolean failed;

    /**
     * Starts before the first block.
     *
     * @param pieceBase the number by which the collectors know the batch's first piece
     * @param resultNodes the nodes whose registers are a schedule's results
     */
    Block(Batch batch, int pieceBase, int[] resultNodes, Counters[] counters, Scratch scratch) {
        this.batch = batch;
        this.columns = batch.columns().toArray(new Column[0]);
        Loader loader = batch.loader();
        this.items = loader == null ? null : loader.items();
        this.pieceBase = pieceBase;
        this.resultNodes = resultNodes;
        this.counters = counters;
        this.scratch = scratch;
    }

    /** Keeps each block within one piece, so that a piece may read what was collected of the piece before it. */
    void stayWithinPieces() {
        spansPieces = false;
    }

    boolean hasNext() {
        return start + rows < batch.size();
    }

    /** Whether Java would have thrown for some row so far. */
    boolean failed() {
        return failed;
    }

    /** Runs about so many more rows, in whole blocks, and returns how many those had. */
    @SuppressWarnings("ReferenceEquality") // A body has one schedule for each form.
    int run(Schedule next, int wanted, List<? extends Collector> collectors) {
        if (next != schedule) {
            bind(next);
        }
        int from = start + rows;
        boolean stores = stores(next);
        for (int left = wanted; left > 0 && hasNext(); left -= rows) {
            advance(stores ? MOST_ROWS : left);
            compute(next);
            for (int i = 0; i < collectors.size(); i++) {
                collectors.get(i).add(this);
            }
        }
        return start + rows - from;
    }

    int rows() {
        return rows;
    }

    /** Returns the register of one of the nodes that the terminals read. */
    Object values(int node) {
        int result = 0;
        while (resultNodes[result] != node) {
            result++;
        }
        return arrays[Objects.requireNonNull(schedule).results()[result]];
    }

    /** Returns the first piece that may have rows in the block. */
    int firstPiece() {
        return pieceBase + firstPiece;
    }

    int lastPiece() {
        return pieceBase + lastPiece;
    }

    /** Returns the row of the block at which a piece's rows start, or for the piece after the last, the block's end. */
    int rowOf(int piece) {
        return Math.min(rows, Math.max(0, batch.start(piece - pieceBase) - start));
    }

    /** Returns the index in a piece's array of its first row in the block. */
    int indexIn(int piece) {
        return batch.offset() + Math.max(0, start - batch.start(piece - pieceBase));
    }

    /** Gives the registers back. */
    @Override
    public void close() {
        if (schedule != null) {
            List<Element> registers = schedule.registers();
            schedule = null;
            for (int register = registers.size() - 1; register >= 0; register--) {
                scratch.giveBackRegister(registers.get(register), arrays[arrays.length - registers.size() + register]);
            }
            for (int column = 0; column < gathered.length; column++) {
                if (gathered[column] != null) {
                    scratch.giveBackRegister(columns[column].element(), gathered[column]);
                }
            }
        }
    }

    private void bind(Schedule next) {
        close();
        int firstTable = Schedule.FIRST_COLUMN + columns.length;
        arrays = new Object[firstTable + next.tables() + next.registers().size()];
        arrays[Schedule.BIT_COPY] = scratch.bitCopy;
        arrays[Schedule.COUNTERS] = counters;
        for (int table = 0; table < next.tables(); table++) {
            arrays[firstTable + table] = batch.captures().tables().get(table).array();
        }
        for (int register = 0; register < next.registers().size(); register++) {
            arrays[firstTable + next.tables() + register] =
                    scratch.borrowRegister(next.registers().get(register));
        }
        gathered = new Object[columns.length];
        uniforms = scratch.uniforms(next, batch.captures());
        // This comes last, so that after a failure above no register is given back twice.
        schedule = next;
    }

    /** Loops that only count store nothing for each row, and are faster for going through an array in one call. */
    private boolean stores(Schedule loops) {
        boolean stores = resultNodes.length > 0
                || !loops.registers().isEmpty()
                || loops.rowMultiple() > 1
                || !loops.takesOffset();
        for (Counters histogram : counters) {
            stores |= histogram.strays.length > 0;
        }
        return stores;
    }

    private void advance(int mostInPlace) {
        start += rows;
        firstPiece = lastPiece;
        while (batch.start(firstPiece + 1) <= start) {
            firstPiece++;
        }
        int inPlace = Math.min(mostInPlace, batch.start(firstPiece + 1) - start);
        rows = spansPieces ? Math.max(inPlace, Math.min(MOST_ROWS, batch.size() - start)) : inPlace;
        lastPiece = firstPiece;
        while (batch.start(lastPiece + 1) < start + rows) {
            lastPiece++;
        }
    }

    private void compute(Schedule loops) {
        int padded = (int) Rounding.roundUp(rows, loops.rowMultiple());
        int offset = items == null ? placeColumns(loops, padded) : placeItems(items, padded);
        if (loops.position() != Node.NONE) {
            number((int[]) arrays[loops.position()], padded);
        }
        long[] scalars = Objects.requireNonNull(uniforms).ofPiece(firstPiece);
        for (Schedule.Step step : loops.steps()) {
            if (step.guard() == Node.NONE || scalars[step.guard()] < 0) {
                step.loop().run(arrays, scalars, step.operands(), offset, step.counts() ? rows : padded);
            }
        }
        failed |= loops.failed() != Node.NONE && scalars[loops.failed()] < 0;
    }

    /** Gives the loops each column, in place if they can read it there, and returns where the block begins in those. */
    private int placeColumns(Schedule loops, int padded) {
        boolean contiguous = firstPiece == lastPiece && padded == rows;
        int index = indexIn(firstPiece());
        int offset = contiguous && loops.takesOffset() && columns.length > 0 ? index - columns[0].origin() : 0;
        // The loops take one offset. If the columns differ in theirs it is 0, and the others are copied.
        for (Column column : columns) {
            offset = index - column.origin() == offset ? offset : 0;
        }
        for (int column = 0; column < columns.length; column++) {
            boolean inPlace = contiguous && index - columns[column].origin() == offset;
            arrays[Schedule.FIRST_COLUMN + column] =
                    inPlace ? columns[column].piece(firstPiece) : gather(column, padded);
        }
        return offset;
    }

    private int placeItems(ItemAccess.Items all, int padded) {
        arrays[Schedule.ITEM_ACCESS] = all.access();
        if (padded == rows) {
            arrays[Schedule.ITEMS] = all.items();
            return start;
        }
        Object[] some = Arrays.copyOfRange(all.items(), start, start + padded);
        Arrays.fill(some, rows, padded, some[rows - 1]);
        arrays[Schedule.ITEMS] = some;
        return 0;
    }

    private Object gather(int index, int padded) {
        Column column = columns[index];
        Element element = column.element();
        Object register = gathered[index];
        if (register == null) {
            register = scratch.borrowRegister(element);
            gathered[index] = register;
        }
        for (int piece = firstPiece(); piece <= lastPiece(); piece++) {
            int row = rowOf(piece);
            Object array = column.piece(piece - pieceBase);
            element.copy(array, indexIn(piece) - column.origin(), register, row, rowOf(piece + 1) - row);
        }
        pad(element, register, padded);
        return register;
    }

    private void number(int[] positions, int padded) {
        for (int piece = firstPiece(); piece <= lastPiece(); piece++) {
            int shift = indexIn(piece) - rowOf(piece);
            for (int row = rowOf(piece), end = rowOf(piece + 1); row < end; row++) {
                positions[row] = row + shift;
            }
        }
        pad(Element.INT, positions, padded);
    }

    /** Repeats the last row, so that the padding raises a flag only where a real row does. */
    private void pad(Element element, Object array, int padded) {
        for (int row = rows; row < padded; row++) {
            element.set(array, row, element.get(array, rows - 1));
        }
    }
}
