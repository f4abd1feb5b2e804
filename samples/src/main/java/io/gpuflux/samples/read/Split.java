package io.gpuflux.samples.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import java.io.Reader;
import java.io.StringReader;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** A row of CSV, as one separator splits it into trimmed cells. */
record Split(List<String> cells, char separator, long line) {
    Split(String[] cells, char separator, long line) {
        this(Arrays.asList(cells), separator, line);
        this.cells.replaceAll(Cells::trim);
    }

    /** Splits text at each separator. A tab comes first so that, with one column, a comma stays in its cell. */
    static Stream<Split> everyWay(String text, long line) {
        return Stream.of('\t', ';', ',', '|').map(separator -> of(text, separator, line));
    }

    /** Has no cells if the text's quotes do not suit the separator. */
    static Split of(String text, char separator, long line) {
        try {
            Iterator<String[]> rows = parser(new StringReader(text), separator);
            return new Split(rows.hasNext() ? rows.next() : new String[0], separator, line);
        } catch (CsvParseException notWithThisSeparator) {
            return new Split(List.of(), separator, line);
        }
    }

    static Iterator<String[]> parser(Reader text, char separator) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(true)
                .maxBufferSize(2 * Lines.LONGEST)
                .build(
                        StringArrayHandler.of(limits -> limits.maxFields(Lines.LONGEST + 1)
                                .maxFieldSize(Lines.LONGEST)
                                .maxRecordSize(Lines.LONGEST)),
                        text)
                .iterator();
    }

    /** Counts the cells up to the last that is not empty. */
    int used() {
        int used = cells.size();
        while (used > 0 && cells.get(used - 1).isEmpty()) {
            used--;
        }
        return used;
    }

    boolean fits(int width) {
        return used() <= width && cells.size() >= width;
    }
}
