package io.gpuflux.samples.read;

import io.gpuflux.samples.read.Lines.Line;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Where the wanted columns are among a row's cells; -1 for one that is absent. */
record Header(List<String> looseNames, int key, int time, int value) {
    private static final Pattern NOT_IN_NAMES = Pattern.compile("[\\s_\\-#\\p{Cf}]");
    private static final int MOST_NAMES_SHOWN = 20;

    /** Finds the columns, or throws {@link BadInput} if a required one is missing or two have its name. */
    static Header of(List<String> names, long line, ReadOptions options) {
        int value = find(names, line, options.value, options);
        return new Header(
                names.stream().map(Header::looseName).toList(),
                find(names, line, options.key, options),
                find(names, line, options.time, options),
                value);
    }

    /**
     * Names the columns of a file with no header 1, 2 and so on. A comma is the last choice of separator, as it may be
     * part of a number. A sole column needs no choosing, so it takes the value's usual name.
     */
    static Split numbered(Line first, ReadOptions options) {
        boolean oneNumber = options.decimal == Numbers.Mark.COMMA && Numbers.isValue(first.text());
        Split row = Split.everyWay(first.text(), first.number())
                .filter(split -> split.cells().size() > 1 && !oneNumber)
                .min(Comparator.comparing(split -> split.separator() == ','))
                .orElse(new Split(List.of(first.text()), '\t', first.number()));
        List<String> names = row.cells().size() == 1 && options.value.name().equals(ReadOptions.VALUE)
                ? List.of(ReadOptions.VALUE)
                : IntStream.rangeClosed(1, row.cells().size())
                        .mapToObj(Integer::toString)
                        .toList();
        return new Split(names, row.separator(), row.line());
    }

    /** Returns where a name stands. An exact one wins, so that columns which differ only in case can be told apart. */
    static int[] matches(List<String> names, String wanted) {
        boolean exact = names.contains(wanted);
        String sought = exact ? wanted : looseName(wanted);
        return IntStream.range(0, names.size())
                .filter(i ->
                        (exact || !sought.isEmpty()) && sought.equals(exact ? names.get(i) : looseName(names.get(i))))
                .toArray();
    }

    /** Returns what is compared of a column's name: "VM id" and "vm_id" are the same. */
    static String looseName(String name) {
        return NOT_IN_NAMES
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("")
                .toLowerCase(Locale.ROOT);
    }

    int width() {
        return looseNames.size();
    }

    /** Says whether a row names every column. One name is not enough: a key may be spelled like a column. */
    boolean isRepeatedBy(List<String> cells) {
        return cells.stream().map(Header::looseName).collect(Collectors.toSet()).containsAll(looseNames);
    }

    Cells pick(long line, IntFunction<String> cell, boolean labelledTotal) {
        return new Cells(
                line,
                key < 0 ? "" : cell.apply(key),
                time < 0 ? "" : cell.apply(time),
                cell.apply(value),
                labelledTotal);
    }

    private static int find(List<String> names, long line, ReadOptions.Column column, ReadOptions options) {
        int[] found = column.wanted() ? matches(names, column.name()) : new int[0];
        String name = BadInput.quote(column.name());
        if (found.length > 1) {
            throw new BadInput(line, found.length + " columns are named " + name + "; rename one");
        }
        if (found.length == 0 && column.required()) {
            String present =
                    names.stream().limit(MOST_NAMES_SHOWN).map(BadInput::quote).collect(Collectors.joining(", "));
            String fix = options.spell(column.option(), options.hasHeader ? "NAME" : "NUMBER");
            if (options.hasHeader && names.stream().anyMatch(Numbers::isValue)) {
                fix += ", or by its number with " + options.spell("no-header", "");
            }
            throw new BadInput(line, "no column " + name + " among " + present + "; choose one with " + fix);
        }
        return found.length == 0 ? -1 : found[0];
    }
}
