package io.gpuflux.samples.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits CSV. The header is the first row that names the value's column, and it shows which separator is in use. */
final class CsvCells implements Cells.Source {
    /** A tab comes first so that, with one column, a comma stays in its cell. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', ',', '|');

    private static final int MOST_TITLE_LINES = 100;
    private static final int LONGEST_RECORD = 2 * Lines.LONGEST;
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

    private final ReadOptions options;
    private final Tally tally;
    private final char separator;
    private final long linesBefore;
    private final Iterator<CsvRecord> records;
    private Header header;
    private long lastLine;

    private record Split(List<String> cells, char separator, long line) {}

    CsvCells(String first, Lines lines, ReadOptions options, Tally tally) throws IOException {
        this.options = options;
        this.tally = tally;
        Split names = findHeader(first, lines, options);
        header = Header.of(names.cells(), names.line(), options);
        separator = names.separator();
        linesBefore = lines.number();
        lastLine = linesBefore;
        CsvRecordHandler limits = CsvRecordHandler.of(
                handler -> handler.maxFieldSize(LONGEST_RECORD).maxRecordSize(LONGEST_RECORD));
        records = dialect(separator).build(limits, lines.rest()).iterator();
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
            int used = cells.size();
            while (used > 0 && Cells.trim(cells.get(used - 1)).isEmpty()) {
                used--;
            }
            if (used == 0) {
                continue;
            }
            boolean fits = used <= header.width() && cells.size() >= header.width();
            if (fits && Numbers.hasDigit(cells.get(header.value()))) {
                return pick(cells, line);
            } else if (repeatsHeader(cells)) {
                // Files that were joined end to end repeat it.
                header = Header.of(cells, line, options);
            } else if (!Lines.isRemark(cells.get(0))) {
                if (fits) {
                    return pick(cells, line);
                }
                tally.refuse(new BadInput(line, misfit(used > header.width() ? used : cells.size())));
            }
        }
        return null;
    }

    private boolean repeatsHeader(List<String> cells) {
        // A key may be spelled like the value's column, but then the row's value is empty or a word for a number.
        boolean hasValue = cells.size() == header.width() && Numbers.isWord(Cells.trim(cells.get(header.value())));
        return !hasValue && Header.namesTheValue(cells, options);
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

    /** Without a row that names the column, this returns the widest, for the message to list. */
    private static Split findHeader(String first, Lines lines, ReadOptions options) throws IOException {
        Split widest = new Split(List.of(first), ',', lines.number());
        String wrapped = "";
        String line = first;
        for (int tried = 0; line != null && tried < MOST_TITLE_LINES; tried++) {
            // A spreadsheet's header may have a line break inside its quotes.
            wrapped = hasOpenQuote(wrapped) && wrapped.length() < Lines.LONGEST ? wrapped + '\n' + line : line;
            for (String text : List.of(wrapped, line)) {
                for (Split split : splits(text, lines.number())) {
                    if (Header.namesTheValue(split.cells(), options)) {
                        return split;
                    }
                    widest = split.cells().size() > widest.cells().size() ? split : widest;
                }
            }
            line = lines.nextWithText();
        }
        return widest;
    }

    static boolean isHeader(String line, ReadOptions options) {
        return splits(line, 0).stream().anyMatch(split -> Header.namesTheValue(split.cells(), options));
    }

    /** Splits text at each separator, and puts the one that gives the most cells first. */
    private static List<Split> splits(String text, long line) {
        return SEPARATORS.stream()
                .map(separator -> new Split(split(text, separator), separator, line))
                .sorted(Comparator.comparingInt(split -> -split.cells().size()))
                .toList();
    }

    private static boolean hasOpenQuote(String text) {
        return text.chars().filter(c -> c == '"').count() % 2 == 1;
    }

    private static List<String> split(String text, char separator) {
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
