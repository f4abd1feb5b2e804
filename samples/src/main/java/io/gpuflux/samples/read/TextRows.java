package io.gpuflux.samples.read;

import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Turns cells into rows. At a cell with two meanings it reads ahead, a bounded way, for one that settles the column. */
final class TextRows implements Rows {
    private static final int MOST_BYTES_AHEAD = 4 << 20;
    private static final int BYTES_PER_ROW = 160;

    private final Cells.Source source;
    private final ReadOptions options;
    private final Tally tally;
    private final Numbers numbers;
    private final Timestamps timestamps;
    private final Deque<Cells> ahead = new ArrayDeque<>();
    private long bytesAhead;
    private double sum;

    TextRows(Cells.Source source, ReadOptions options, Tally tally) {
        this.source = source;
        this.options = options;
        this.tally = tally;
        numbers = new Numbers(options, source.favoursPoint());
        timestamps = new Timestamps(options, tally);
    }

    @Override
    public @Nullable Row next() throws IOException {
        while (!ahead.isEmpty() || readAhead()) {
            Cells cells = ahead.element();
            boolean more = true;
            while (more && bytesAhead < MOST_BYTES_AHEAD && isUnsettled(cells)) {
                more = readAhead();
            }
            bytesAhead -= size(ahead.remove());
            if (Numbers.isMissing(cells.value())) {
                tally.countEmpty();
                continue;
            }
            try {
                return tally.take(row(cells), numbers.unit());
            } catch (BadInput bad) {
                tally.refuse(bad);
            }
        }
        return null;
    }

    private boolean readAhead() throws IOException {
        Cells cells = source.next();
        if (cells == null) {
            return false;
        }
        if (!ahead.isEmpty()) {
            numbers.learn(cells.value(), cells.line());
            numbers.learnUnit(cells.value(), cells.line());
            timestamps.learn(cells.time());
        }
        bytesAhead += size(cells);
        return ahead.add(cells);
    }

    private boolean isUnsettled(Cells cells) {
        // A time that nobody asked for is no reason to hold up a live stream.
        return numbers.isUnitInDoubt(cells.value(), cells.line())
                || numbers.isUnsettled(cells.value())
                || (options.time.required() && timestamps.isUnsettled(cells.time()));
    }

    private static int size(Cells cells) {
        return BYTES_PER_ROW
                + cells.key().length()
                + cells.value().length()
                + cells.time().length();
    }

    private Row row(Cells cells) {
        double value = numbers.parse(cells.value(), cells.line());
        if (cells.labelledTotal() && tally.taken() > 1 && Math.abs(value - sum) < 1e-3 * Math.abs(sum)) {
            throw new BadInput(cells.line(), cells.value(), "is the total of the rows above, not a sample");
        }
        Row row = new Row(key(cells), time(cells), value);
        sum += value;
        return row;
    }

    private long time(Cells cells) {
        String time = cells.time();
        // Where nobody asked for times, a doubt about one is no reason to lose its value.
        if (!options.time.required() && (time.isEmpty() || timestamps.isAmbiguous(time))) {
            return Row.NO_TIME;
        }
        if (time.isEmpty()) {
            throw new BadInput(cells.line(), "the time is empty");
        }
        return timestamps.parse(time, cells.line());
    }

    private String key(Cells cells) {
        String key = Row.requireShort(cells.key(), cells.line());
        // Keys that differ only in bytes that could not be decoded would be counted as one.
        if (key.codePoints().anyMatch(c -> c == '\uFFFD' || Character.getType(c) == Character.SURROGATE)) {
            throw new BadInput(
                    cells.line(),
                    "the key " + BadInput.quote(key) + " is not " + options.encoding + "; name its encoding, as in "
                            + options.spell("encoding", "windows-1252"));
        }
        return Normalizer.normalize(key, Normalizer.Form.NFC);
    }
}
