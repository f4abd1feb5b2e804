package io.gpuflux.scheduler.internal.plan;

import java.util.Arrays;

/** Reduces, on the host, the outputs that a back end gave for each row to outputs for each of some {@link Cells}. */
public final class Reduction {
    /** A power of two, above the codes that a cell commonly has. Codes that share a slot only make more entries. */
    private static final int SLOTS = 2048;

    private Reduction() {}

    /** Returns a result whose outputs are all by cell. Those that were so already stay. */
    public static Result byCell(Result result, Cells cells) {
        return new Result.Outputs(((Result.Outputs) result)
                .byTerminal().stream().map(output -> byCell(output, cells)).toList());
    }

    private static Output byCell(Output output, Cells cells) {
        if (output instanceof Output.Bucketed buckets) {
            return tally(buckets, cells);
        } else if (output instanceof Output.Sampled sampled) {
            Moments[] moments = new Moments[cells.count()];
            Arrays.setAll(
                    moments,
                    cell -> Moments.of(
                            sampled.samples(), cells.rows(), cells.starts()[cell], cells.starts()[cell + 1]));
            return new Output.Summarized(moments);
        } else if (output instanceof Output.Marked marked) {
            byte[] marks = marked.counts();
            int[] counts = new int[cells.count()];
            Arrays.setAll(counts, cell -> marks == null ? cells.size(cell) : total(marks, cells, cell));
            return new Output.Totalled(counts);
        }
        return output;
    }

    private static int total(byte[] marks, Cells cells, int cell) {
        int[] rows = cells.rows();
        int total = 0;
        for (int i = cells.starts()[cell], end = cells.starts()[cell + 1]; i < end; i++) {
            total += marks[rows[i]];
        }
        return total;
    }

    private static Output tally(Output.Bucketed buckets, Cells cells) {
        Output.Tallied tallied = Output.Tallied.withRoom(cells.count(), cells.starts()[cells.count()]);
        int[] entryOfCode = new int[SLOTS];
        for (int cell = 0; cell < cells.count(); cell++) {
            tally(buckets, cells, cell, entryOfCode, tallied);
        }
        return tallied;
    }

    private static void tally(Output.Bucketed buckets, Cells cells, int cell, int[] entryOfCode, Output.Tallied into) {
        int[] rows = cells.rows();
        int[] rowCodes = buckets.codes();
        double[] values = buckets.values();
        int[] codes = into.codes();
        int[] counts = into.counts();
        int first = into.starts()[cell];
        int next = first;
        double sum = 0;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        for (int i = cells.starts()[cell], end = cells.starts()[cell + 1]; i < end; i++) {
            int code = rowCodes[rows[i]];
            int entry = entryOfCode[code & (SLOTS - 1)];
            // Whether a code is new to the cell is a coin toss, so there is no branch on it. This is -1 if it is.
            int isNew = ((entry - first) | (next - 1 - entry) | -(codes[entry] ^ code)) >> 31;
            entry += (next - entry) & isNew;
            next -= isNew;
            entryOfCode[code & (SLOTS - 1)] = entry;
            codes[entry] = code;
            counts[entry]++;

            double value = values[rows[i]];
            if (value > min && value < max) {
                sum += value;
            } else if (!Double.isNaN(value)) {
                sum += value;
                min = Math.min(min, value);
                max = Math.max(max, value);
            }
        }
        into.end(cell, next, sum, min, max);
    }
}
