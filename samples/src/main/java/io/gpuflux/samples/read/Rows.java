package io.gpuflux.samples.read;

import io.gpuflux.samples.read.Lines.Line;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A blocking stream of rows, read in bounded memory. Whoever opened the input closes it. */
public interface Rows {
    /**
     * Returns the next good row, or null at the end. The others go to the tally.
     *
     * @throws BadInput if the rest of the input cannot be read
     */
    @Nullable
    Row next() throws IOException;

    /** Reads CSV or NDJSON, gzipped or not. It blocks until the header has come. */
    static Rows ofText(InputStream input, ReadOptions options, Tally tally) throws IOException {
        Lines lines = new Lines(input, options.encoding, tally);
        Line first = lines.next();
        for (; first != null && (first.text().isBlank() || Lines.isComment(first.text())); first = lines.next()) {
            // A header may be written as a comment, as NumPy does.
            if (options.hasHeader && Split.everyWay(first.text(), 0).anyMatch(new HeaderSearch(options)::namesValue)) {
                break;
            } else if (!first.text().isBlank()) {
                tally.countComment();
            }
        }
        if (first == null) {
            throw new BadInput(1, "there is no header and no data");
        } else if (first.text().indexOf('\0') >= 0) {
            throw new BadInput(
                    first.number(),
                    "this is not text; save a spreadsheet as CSV, and for UTF-16 without a byte-order mark use "
                            + options.spell("encoding", "UTF-16LE"));
        } else if (first.text().matches("\\s*(\\[\\s*(\\{.*)?|\\{\\s*)")) {
            throw new BadInput(
                    first.number(), "JSON must have one object on each line, with no array around them: jq -c '.[]'");
        }
        lines.unread(first);
        boolean json = first.text().stripLeading().startsWith("{");
        return new TextRows(
                json ? new JsonCells(lines, options, tally) : new CsvCells(first, lines, options, tally),
                options,
                tally);
    }

    /** Reads little-endian doubles, which all get one key. The tally's lines are their positions, from 1. */
    static Rows ofDoubles(InputStream input, String key, Tally tally) throws IOException {
        return new BinaryRows(input, key, tally);
    }
}
