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
 * first row that holds a value ends the search, and the likeliest of the rows above that are as wide is taken.
 */
final class HeaderSearch {
    /** A tab comes first so that, with one column, a comma stays in its cell. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', ',', '|');

    private static final int MOST_LINES = 100;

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
            Optional<Split> header = headerOf(line, candidates, options);
            if (header.isPresent()) {
                return resumeAfter(header.get(), candidates, lines);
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
        Split likeliest = candidates.stream()
                .filter(later -> candidates.stream().noneMatch(earlier -> isRowOf(earlier, later, options)))
                .max(likelihood(options))
                .orElse(widest);
        return resumeAfter(likeliest, candidates, lines);
    }

    static boolean mayBeHeader(String line, ReadOptions options) {
        return naming(splits(line, 0), options).isPresent();
    }

    /**
     * Throws if a row that holds no value would have been taken as the header, had it come before the first value. What
     * was taken for the header may then be a title over some figures, and reading on could count the wrong column.
     */
    static void requireNoRival(Split header, Split row, ReadOptions options) {
        // Under a title of one cell, the separator was only a guess.
        Stream<Split> readings =
                Header.used(header.cells()) == 1 ? splits(row.cells().get(0), row.line()) : Stream.empty();
        naming(Stream.concat(Stream.of(row), readings), options)
                .filter(rival -> !isRowOf(header, rival, options))
                .filter(rival -> likelihood(options).compare(rival, header) > 0)
                .ifPresent(rival -> {
                    throw eitherOf(header, rival);
                });
    }

    /** A comment and a name alone give way, then a row that names fewer keys and times. Of equals, the first is a title. */
    private static Comparator<Split> likelihood(ReadOptions options) {
        return Comparator.comparing(
                        (Split split) -> !Lines.isRemark(split.cells().get(0)))
                .thenComparing(split -> Header.used(split.cells()) > 1)
                .thenComparingLong(split -> Header.familiar(split.cells(), options))
                .thenComparingLong(Split::line);
    }

    private static Optional<Split> naming(Stream<Split> splits, ReadOptions options) {
        return splits.filter(split -> Header.valueAt(split.cells(), options) >= 0)
                .findFirst();
    }

    /** Returns the header, if a line is a row with a value under any of the candidates. */
    private static Optional<Split> headerOf(String line, List<Split> candidates, ReadOptions options) {
        List<Split> fitting = candidates.stream()
                .filter(header -> !Lines.isRemark(line)
                        && Header.fits(CsvCells.split(line, header.separator()), Header.used(header.cells())))
                .toList();
        return fitting.stream()
                .filter(header -> Numbers.isValue(valueOf(line, header, options)))
                .max(likelihood(options))
                .map(suited -> between(suited, Collections.max(fitting, likelihood(options)), line, options));
    }

    /** Chooses between the likeliest header under which a line has a value, and the likeliest that it fits at all. */
    private static Split between(Split suited, Split likeliest, String line, ReadOptions options) {
        String value = valueOf(line, likeliest, options);
        if (Numbers.isValue(value)) {
            return likeliest;
        }
        if (isRowOf(suited, likeliest, options)) {
            return suited;
        }
        if (value.isEmpty()
                || hasSameNames(likeliest, suited)
                || Header.familiar(likeliest.cells(), options) > Header.familiar(suited.cells(), options)) {
            return likeliest;
        }
        // Either the line is a bad row and the header that it suits is a title, or the likeliest is the bad row.
        throw eitherOf(suited, likeliest);
    }

    /** Says whether a row looks like data under a header: it fits, and holds a figure, a value or an empty one. */
    private static boolean isRowOf(Split header, Split row, ReadOptions options) {
        List<String> cells = row.cells().stream().map(Cells::trim).toList();
        if (row.line() <= header.line()
                || row.separator() != header.separator()
                || !Header.fits(cells, Header.used(header.cells()))) {
            return false;
        }
        String value = cells.get(Header.valueAt(header.cells(), options));
        return value.isEmpty() || Numbers.isValue(value) || cells.stream().anyMatch(Numbers::looksNumeric);
    }

    private static String valueOf(String line, Split header, ReadOptions options) {
        return Cells.trim(CsvCells.split(line, header.separator()).get(Header.valueAt(header.cells(), options)));
    }

    /** Goes back to a header's first appearance: in joined files, what stands between its repeats are rows. */
    private static Split resumeAfter(Split header, List<Split> candidates, Lines lines) {
        Split first = candidates.stream()
                .filter(earlier -> hasSameNames(earlier, header))
                .findFirst()
                .orElse(header);
        lines.rewindTo(first.line());
        return first;
    }

    private static boolean hasSameNames(Split one, Split other) {
        return one.separator() == other.separator() && names(one).equals(names(other));
    }

    private static List<String> names(Split split) {
        return split.cells().stream().map(Cells::trim).sorted().toList();
    }

    private static BadInput eitherOf(Split one, Split other) {
        long first = Math.min(one.line(), other.line());
        return new BadInput(
                Math.max(one.line(), other.line()),
                "either this line or line " + first + " may be the header; delete what is neither the header nor a"
                        + " row, or start it with \"# \"");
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
