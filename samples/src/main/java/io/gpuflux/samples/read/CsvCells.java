package io.gpuflux.samples.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits CSV, and passes over its empty rows, comments and repeated headers. */
final class CsvCells implements Cells.Source {
    private static final int LONGEST_RECORD = 2 * Lines.LONGEST;
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

    private final ReadOptions options;
    private final Tally tally;
    private final char separator;
    private final long linesBefore;
    private final Iterator<CsvRecord> records;
    private final HeaderSearch.Split names;
    private Header header;
    private long lastLine;
    private boolean betweenRecords;

    CsvCells(String first, Lines lines, ReadOptions options, Tally tally) throws IOException {
        this.options = options;
        this.tally = tally;
        names = HeaderSearch.find(first, lines, options);
        header = Header.of(names.cells(), names.line(), options);
        separator = names.separator();
        linesBefore = lines.number();
        lastLine = linesBefore;
        CsvRecordHandler limits = CsvRecordHandler.of(
                handler -> handler.maxFieldSize(LONGEST_RECORD).maxRecordSize(LONGEST_RECORD));
        records = dialect(separator)
                .build(limits, lines.rest(line -> withoutRemark(line, lines.number())))
                .iterator();
    }

    @Override
    public Numbers.Mark usualMark() {
        return separator == ';' ? Numbers.Mark.COMMA : Numbers.Mark.POINT;
    }

    @Override
    public @Nullable Cells next() throws IOException {
        for (CsvRecord record = nextRecord(); record != null; record = nextRecord()) {
            List<String> cells = record.getFields();
            long line = linesBefore + record.getStartingLineNumber();
            int used = Header.used(cells);
            if (used == 0) {
                continue;
            }
            boolean fits = Header.fits(cells, header.width());
            if (fits && Numbers.looksNumeric(Cells.trim(cells.get(header.value())))) {
                return pick(cells, line);
            }
            // A spreadsheet puts quotes around a comment that holds the separator.
            if (takeAsHeader(cells, line) || (used == 1 && Lines.isRemark(cells.get(0)))) {
                continue;
            }
            HeaderSearch.requireNoRival(names, new HeaderSearch.Split(cells, separator, line), options);
            if (fits) {
                return pick(cells, line);
            }
            tally.refuse(new BadInput(line, misfit(used > header.width() ? used : cells.size())));
        }
        return null;
    }

    /** Empties a comment before it is parsed, so that neither its numbers nor its quotes count. */
    private String withoutRemark(String text, long line) {
        boolean remark = betweenRecords && Lines.isRemark(text);
        betweenRecords = false;
        if (remark) {
            takeAsHeader(split(text, separator), line);
        }
        return remark ? "" : text;
    }

    /** Files that were joined end to end repeat the header, perhaps in another order or as a comment. */
    private boolean takeAsHeader(List<String> cells, long line) {
        boolean repeats = header.isRepeatedBy(cells);
        if (repeats) {
            header = Header.of(cells, line, options);
        }
        return repeats;
    }

    private String misfit(int cells) {
        String cause =
                "the row has " + cells + (cells == 1 ? " cell" : " cells") + ", but the header has " + header.width();
        return separator == ',' && cells > header.width() ? cause + "; a cell with a comma needs quotes" : cause;
    }

    private Cells pick(List<String> cells, long line) {
        String label = Cells.trim(cells.get(0));
        return new Cells(
                line,
                header.key() < 0 ? "" : Cells.trim(cells.get(header.key())),
                header.time() < 0 ? null : Cells.trim(cells.get(header.time())),
                Cells.trim(cells.get(header.value())),
                !Numbers.hasDigit(label) && TOTAL.matcher(label).matches());
    }

    private @Nullable CsvRecord nextRecord() throws IOException {
        betweenRecords = true;
        try {
            if (!records.hasNext()) {
                return null;
            }
            CsvRecord record = records.next();
            lastLine = linesBefore + record.getStartingLineNumber();
            for (String cell : record.getFields()) {
                for (int at = cell.indexOf('\n'); at >= 0; at = cell.indexOf('\n', at + 1)) {
                    lastLine++;
                }
            }
            return record;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            if (e.getCause() instanceof BadInput refused) {
                throw refused;
            }
            throw new BadInput(
                    lastLine + 1, "a quote is not closed, or text follows it; write \"\" for a quote in a cell");
        }
    }

    static List<String> split(String text, char separator) {
        try {
            Iterator<CsvRecord> records = dialect(separator).ofCsvRecord(text).iterator();
            return records.hasNext() ? records.next().getFields() : List.of();
        } catch (CsvParseException notWithThisSeparator) {
            return List.of();
        }
    }

    private static CsvReader.CsvReaderBuilder dialect(char separator) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(true)
                .maxBufferSize(LONGEST_RECORD);
    }
}
