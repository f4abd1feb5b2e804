package io.gpuflux.samples.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a CSV file's header, and with it the separator. A title or a bad row may also name the value's column, so the
 * first row that holds a value decides among the rows that do.
 */
final class HeaderSearch {
    /** A tab comes first so that, with one column, a comma stays in its cell. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', ',', '|');

    private static final int MOST_LINES = 100;

    /** A comment gives way to a plain row, and a name alone on its line to a row with more. Otherwise the first wins. */
    private static final Comparator<Split> LIKELIEST_FIRST = Comparator.comparing(
                    (Split split) -> Lines.isRemark(split.cells().get(0)))
            .thenComparing(split -> Header.used(split.cells()) == 1)
            .thenComparingLong(Split::line);

    private HeaderSearch() {}

    record Split(List<String> cells, char separator, long line) {}

    /** Leaves the lines just after the header. Without one, this returns the widest row, for the message to list. */
    static Split find(String first, Lines lines, ReadOptions options) throws IOException {
        Split widest = new Split(List.of(first), ',', lines.number());
        List<Split> candidates = new ArrayList<>();
        String wrapped = "";
        String line = first;
        lines.mark();
        for (int tried = 0; line != null && tried < MOST_LINES; tried++) {
            List<Split> suited = suitedTo(line, candidates, options);
            if (!suited.isEmpty()) {
                return choose(suited, lines);
            }
            // A spreadsheet's header may have a line break inside its quotes.
            wrapped = hasOpenQuote(wrapped) && wrapped.length() < Lines.LONGEST ? wrapped + '\n' + line : line;
            List<Split> splits = Stream.concat(splits(wrapped, lines.number()), splits(line, lines.number()))
                    .toList();
            naming(splits.stream(), options).ifPresent(candidates::add);
            for (Split split : splits) {
                widest = split.cells().size() > widest.cells().size() ? split : widest;
            }
            line = lines.nextWithText();
        }
        return choose(candidates.isEmpty() ? List.of(widest) : candidates, lines);
    }

    static boolean mayBeHeader(String line, ReadOptions options) {
        return naming(splits(line, 0), options).isPresent();
    }

    private static Optional<Split> naming(Stream<Split> splits, ReadOptions options) {
        return splits.filter(split -> Header.valueAt(split.cells(), options) >= 0)
                .findFirst();
    }

    /** Returns the headers under which a line is a row with a value. */
    private static List<Split> suitedTo(String line, List<Split> headers, ReadOptions options) {
        return headers.stream()
                .filter(header -> {
                    List<String> cells = CsvCells.split(line, header.separator());
                    return !Lines.isRemark(line)
                            && Header.fits(cells, Header.used(header.cells()))
                            && Numbers.isValue(Cells.trim(cells.get(Header.valueAt(header.cells(), options))));
                })
                .toList();
    }

    private static Split choose(List<Split> headers, Lines lines) {
        Split header = Collections.min(headers, LIKELIEST_FIRST);
        lines.rewindTo(header.line());
        return header;
    }

    /** Splits text at each separator, and puts the one that gives the most cells first. */
    private static Stream<Split> splits(String text, long line) {
        return SEPARATORS.stream()
                .map(separator -> new Split(CsvCells.split(text, separator), separator, line))
                .sorted(Comparator.comparingInt(split -> -split.cells().size()));
    }

    private static boolean hasOpenQuote(String text) {
        return text.chars().filter(c -> c == '"').count() % 2 == 1;
    }
}
