package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Arrivals;
import io.gpuflux.internal.stream.Grouped;
import io.gpuflux.internal.stream.Labels;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Cells;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Reduction;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One batch's result as a list of <em>entries</em>, which windows count in order. An entry is a row, or in a grouped
 * batch a cell, which counts as one sample with the weight of all its rows.
 *
 * @param inInput where the batch's first row stands among all those of the input, which may have several slices
 * @param size the entries
 * @param byRow the result as it was before it was reduced, if the cells may have to be taken apart
 */
public record Span(
        Arrivals arrivals,
        Batch batch,
        Result result,
        int inInput,
        int size,
        @Nullable Grouped grouped,
        @Nullable Result byRow) {
    /** Returns the time at which a row of the batch arrived. */
    public long arrivalOfRow(int row) {
        return arrivals.of(inInput + row);
    }

    /** Returns the time at which an entry arrived. For a cell of several rows, that is exact only if it begins a run. */
    public long arrival(int entry) {
        return arrivalOfRow(rowsBefore(entry));
    }

    /** Returns the time at which the last row before an entry arrived, where no row was dropped and a run ends there. */
    public long arrivalBefore(int entry) {
        return arrivalOfRow(samples(0, entry) - 1);
    }

    /** Returns the rows in some entries. */
    public int samples(int from, int to) {
        return grouped == null ? to - from : cells().starts()[to] - cells().starts()[from];
    }

    /** Returns where entries end that have so many rows, or {@code most} if that comes first. */
    public int endOf(int from, int most, long samples) {
        if (grouped == null) {
            return from + (int) Math.min(most - from, samples);
        }
        int to = from;
        while (to < most && samples(from, to) < samples) {
            to++;
        }
        return to;
    }

    /** Whether the entries before this one are the rows of whole upstream elements, with none left out between. */
    public boolean endsElement(int entry) {
        if (entry < size && size < samples(0, size)) {
            return false;
        }
        int end = entry == size ? batch.size() : rowsBefore(entry);
        if (batch.itemwise() || batch.pieces() == 1) {
            return batch.itemwise() || batch.offset() + end == batch.wholeLength(0);
        }
        int piece = 0;
        while (batch.start(piece) < end) {
            piece++;
        }
        return batch.start(piece) == end;
    }

    /** Whether a part of it can be counted, which is not so once a back end has added all its rows up. */
    public boolean divisible() {
        return grouped != null
                || ((Result.Outputs) result).byTerminal().stream().allMatch(Output::isByRow);
    }

    /** Returns each cell's key and time. */
    public Labels labels() {
        return Objects.requireNonNull(grouped).labels();
    }

    /** Returns the same rows with a cell for each. It needs {@link #byRow}. */
    public Span eachRow() {
        Grouped each = Objects.requireNonNull(grouped).eachRow();
        Result reduced = Reduction.byCell(Objects.requireNonNull(byRow), each.cells());
        return new Span(arrivals, batch, reduced, inInput, each.cells().count(), each, null);
    }

    /** Returns where the entries of an output by cell end. Without cells, such an output has one, for all rows. */
    int cellsTo(int to) {
        return grouped == null ? 1 : to;
    }

    private int rowsBefore(int entry) {
        int[] rows = grouped == null ? null : grouped.rowOfCell();
        return rows == null ? samples(0, entry) : rows[entry];
    }

    private Cells cells() {
        return Objects.requireNonNull(grouped).cells();
    }
}
