package io.gpuflux.samples.read;

import io.gpuflux.samples.read.Lines.Line;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a CSV file's header, and with it the separator. A title or a bad row may also name the value's column, so the
 * first row that holds a value ends the search, and the likeliest of the rows above that are as wide is taken.
 */
record HeaderSearch(ReadOptions options) {
    private static final int MOST_LINES = 100;
    private static final int MOST_BYTES = 2 * Lines.LONGEST;
    private static final int BYTES_PER_LINE = 64;
    private static final Comparator<Split> WIDEST_FIRST =
            Comparator.comparingInt(split -> -split.cells().size());

    /** Leaves the lines just after the header. Without one, this returns the widest row, for the message to list. */
    Split find(Line first, Lines lines, Tally tally) throws IOException {
        Deque<Line> seen = new ArrayDeque<>();
        List<Split> candidates = new ArrayList<>();
        Split likeliest = search(first, lines, seen, candidates);
        // In joined files, what stands between a header's repeats are rows.
        Split header = candidates.stream()
                .filter(earlier -> hasSameNames(earlier, likeliest))
                .findFirst()
                .orElse(likeliest);
        for (Line line : seen) {
            if (line.number() > header.line()) {
                lines.unread(line);
            } else if (line.number() < header.line() && Lines.isComment(line.text())) {
                tally.countComment();
            }
        }
        return header;
    }

    /** Keeps the lines that it reads, the last first, and their splits that name the value's column. */
    private Split search(Line first, Lines lines, Deque<Line> seen, List<Split> candidates) throws IOException {
        Split widest = new Split(List.of(first.text()), ',', first.number());
        String wrapped = "";
        for (int tried = 0, bytes = 0; tried < MOST_LINES && bytes < MOST_BYTES; ) {
            Line line = lines.next();
            if (line == null) {
                break;
            }
            seen.push(line);
            bytes += BYTES_PER_LINE + line.text().length();
            if (line.text().isBlank()) {
                continue;
            }
            tried++;
            Optional<Split> header = headerOf(line, candidates);
            if (header.isPresent()) {
                return header.get();
            }
            // A spreadsheet's header may have a line break inside its quotes.
            wrapped = hasOpenQuote(wrapped) ? wrapped + '\n' + line.text() : line.text();
            List<Split> splits = Stream.of(wrapped, line.text())
                    .distinct()
                    .flatMap(text -> Split.everyWay(text, line.number()).sorted(WIDEST_FIRST))
                    .toList();
            splits.stream().filter(this::namesValue).findFirst().ifPresent(candidates::add);
            Split wide = Collections.min(splits, WIDEST_FIRST);
            widest = wide.cells().size() > widest.cells().size() ? wide : widest;
        }
        return candidates.stream()
                .filter(later -> candidates.stream().noneMatch(earlier -> isRowOf(earlier, later)))
                .max(likelihood())
                .orElse(widest);
    }

    boolean namesValue(Split row) {
        return Header.matches(row.cells(), options.value.name()).length > 0;
    }

    /**
     * Throws if a row that holds no value would have been taken as the header, had it come before the first value. What
     * was taken for the header may then be a title over some figures, and reading on could count the wrong column.
     */
    void requireNoRival(Split header, Split row) {
        // Under a title of one cell, the separator was only a guess.
        Stream<Split> others = header.used() == 1 ? Split.everyWay(row.cells().get(0), row.line()) : Stream.empty();
        Split rival = Stream.concat(Stream.of(row), others)
                .filter(this::namesValue)
                .min(WIDEST_FIRST)
                .orElse(header);
        if (!isRowOf(header, rival) && likelihood().compare(rival, header) > 0) {
            throw eitherOf(header, rival);
        }
    }

    /** Returns the header, if a line is a row with a value under any of the candidates. */
    private Optional<Split> headerOf(Line line, List<Split> candidates) {
        List<Split> fitting = candidates.stream()
                .filter(header ->
                        !Lines.isComment(line.text()) && under(header, line).fits(header.used()))
                .toList();
        return fitting.stream()
                .filter(header -> Numbers.isValue(valueOf(header, under(header, line))))
                .max(likelihood())
                .map(suited -> between(suited, Collections.max(fitting, likelihood()), line));
    }

    /** Chooses between the likeliest header under which a line has a value, and the likeliest that it fits at all. */
    private Split between(Split suited, Split likeliest, Line line) {
        String value = valueOf(likeliest, under(likeliest, line));
        if (Numbers.isValue(value)) {
            return likeliest;
        } else if (isRowOf(suited, likeliest)) {
            return suited;
        } else if (value.isEmpty() || hasSameNames(likeliest, suited) || familiar(likeliest) > familiar(suited)) {
            return likeliest;
        }
        // Either the line is a bad row and the header that it suits is a title, or the likeliest is the bad row.
        throw eitherOf(suited, likeliest);
    }

    /** A comment and a name alone give way, then a row that names fewer keys and times. Of equals, the first is a title. */
    private Comparator<Split> likelihood() {
        return Comparator.comparing(
                        (Split split) -> !Lines.isComment(split.cells().get(0)))
                .thenComparing(split -> split.used() > 1)
                .thenComparingLong(this::familiar)
                .thenComparingLong(Split::line);
    }

    /** Counts the cells that name a key or a time, by the names that were asked for or the usual ones. */
    private long familiar(Split row) {
        return Stream.of(options.key.name(), options.time.name(), ReadOptions.KEY, ReadOptions.TIME)
                .flatMapToInt(name -> Arrays.stream(Header.matches(row.cells(), name)))
                .distinct()
                .count();
    }

    /** Says whether a row looks like data under a header: it fits, and holds a figure, a value or an empty one. */
    private boolean isRowOf(Split header, Split row) {
        if (row.line() <= header.line() || row.separator() != header.separator() || !row.fits(header.used())) {
            return false;
        }
        String value = valueOf(header, row);
        return value.isEmpty() || Numbers.isValue(value) || row.cells().stream().anyMatch(Numbers::looksNumeric);
    }

    private String valueOf(Split header, Split row) {
        return row.cells().get(Header.matches(header.cells(), options.value.name())[0]);
    }

    private static Split under(Split header, Line line) {
        return Split.of(line.text(), header.separator(), line.number());
    }

    private static boolean hasSameNames(Split one, Split other) {
        return one.separator() == other.separator()
                && one.cells().stream()
                        .sorted()
                        .toList()
                        .equals(other.cells().stream().sorted().toList());
    }

    private static BadInput eitherOf(Split one, Split other) {
        return new BadInput(
                Math.max(one.line(), other.line()),
                "either this line or line " + Math.min(one.line(), other.line()) + " may be the header; delete what is"
                        + " neither the header nor a row, or start it with \"# \"");
    }

    private static boolean hasOpenQuote(String text) {
        return text.chars().filter(c -> c == '"').count() % 2 == 1;
    }
}
