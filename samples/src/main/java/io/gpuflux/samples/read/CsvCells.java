package io.gpuflux.samples.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.gpuflux.samples.read.Lines.Line;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits CSV, and passes over its empty rows, comments and repeated headers. */
final class CsvCells implements Cells.Source {
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

    private final Lines lines;
    private final ReadOptions options;
    private final Tally tally;
    private final Split names;
    private final Iterator<String[]> parser;
    private Header header;

    CsvCells(Line first, Lines lines, ReadOptions options, Tally tally) throws IOException {
        this.lines = lines;
        this.options = options;
        this.tally = tally;
        names = options.hasHeader
                ? new HeaderSearch(options).find(first, lines, tally)
                : Header.numbered(first, options);
        header = Header.of(names.cells().subList(0, names.used()), names.line(), options);
        parser = Split.parser(new LineByLine(), names.separator());
        // Someone who gives a column's number, and forgets the option, loses the rows down to one that holds that
        // number.
        String name = options.value.name();
        if (options.hasHeader && name.matches("[1-9]\\d{0,6}") && Integer.parseInt(name) <= header.width()) {
            tally.warn(
                    names.line(),
                    "this row was taken as the header, since it holds " + BadInput.quote(name)
                            + "; columns go by number only with " + options.spell("no-header", ""));
        }
    }

    @Override
    public boolean favoursPoint() {
        return names.separator() == ',' || names.cells().size() == 1;
    }

    @Override
    public @Nullable Cells next() throws IOException {
        for (Line line = lines.next(); line != null; line = lines.next()) {
            // A comment is kept from the parser, so that neither its numbers nor its quotes count.
            boolean comment = Lines.isComment(line.text());
            Split row = comment ? Split.of(line.text(), names.separator(), line.number()) : parse(line);
            boolean fits = !comment && row.fits(header.width());
            if (fits && Numbers.looksNumeric(row.cells().get(header.value()))) {
                return pick(row);
            } else if (options.hasHeader && header.isRepeatedBy(row.cells())) {
                // Files that were joined end to end repeat the header, perhaps in another order or as a comment.
                header = Header.of(row.cells().subList(0, row.used()), row.line(), options);
            } else if (comment
                    || (row.used() == 1 && Lines.isComment(row.cells().get(0)))) {
                // The second kind is a spreadsheet's, which puts quotes around a comment that holds the separator.
                tally.countComment();
            } else if (row.used() > 0) {
                if (options.hasHeader) {
                    new HeaderSearch(options).requireNoRival(names, row);
                }
                if (fits) {
                    return pick(row);
                }
                tally.refuse(misfit(row));
            }
        }
        return null;
    }

    private Cells pick(Split row) {
        String label = row.cells().get(0);
        return header.pick(
                row.line(),
                row.cells()::get,
                !Numbers.looksNumeric(label) && TOTAL.matcher(label).matches());
    }

    private BadInput misfit(Split row) {
        int cells = row.used() > header.width() ? row.used() : row.cells().size();
        return new BadInput(
                row.line(),
                "the row has " + cells + (cells == 1 ? " cell" : " cells") + ", but the "
                        + (options.hasHeader ? "header" : "first row") + " has " + header.width()
                        + (row.separator() == ',' && cells > header.width()
                                ? "; a cell with a comma needs quotes"
                                : ""));
    }

    /** Parses the row that starts on a line. A quoted cell may carry it over further lines. */
    private Split parse(Line first) throws IOException {
        lines.unread(first);
        try {
            return new Split(parser.next(), names.separator(), first.number());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            throw e.getCause() instanceof BadInput refused
                    ? refused
                    : new BadInput(
                            first.number(),
                            "a quote is not closed, or text follows it; write \"\" for a quote in a cell");
        }
    }

    /** Gives the parser no more than a line at a time, so that it neither waits for the next row nor takes it. */
    private final class LineByLine extends Reader {
        private Reader current = Reader.nullReader();

        @Override
        public int read(char[] target, int offset, int length) throws IOException {
            int count = current.read(target, offset, length);
            Line next = count < 0 ? lines.next() : null;
            if (next == null) {
                return count;
            }
            current = new StringReader(next.text() + '\n');
            return current.read(target, offset, length);
        }

        @Override
        public void close() {}
    }
}
