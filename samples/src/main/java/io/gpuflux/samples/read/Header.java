package io.gpuflux.samples.read;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where the wanted columns are among a row's cells; -1 for one that is absent. */
record Header(List<String> looseNames, int key, int time, int value) {
    private static final int MOST_NAMES_SHOWN = 20;

    /** Returns which cell names the value's column, or -1. */
    static int valueAt(List<String> cells, ReadOptions options) {
        List<Integer> found = matches(cells, String.valueOf(options.value().name()));
        return found.isEmpty() ? -1 : found.get(0);
    }

    /** Counts the cells that name a key or a time, by the names that were asked for or the usual ones. */
    static long familiar(List<String> cells, ReadOptions options) {
        return Stream.of(options.key().name(), options.time().name(), ReadOptions.KEY, ReadOptions.TIME)
                .filter(Objects::nonNull)
                .flatMap(name -> matches(cells, name).stream())
                .distinct()
                .count();
    }

    /** Counts the cells up to the last that is not empty. */
    static int used(List<String> cells) {
        int used = cells.size();
        while (used > 0 && Cells.trim(cells.get(used - 1)).isEmpty()) {
            used--;
        }
        return used;
    }

    static boolean fits(List<String> cells, int width) {
        return used(cells) <= width && cells.size() >= width;
    }

    int width() {
        return looseNames.size();
    }

    /** Says whether a row names every column. One name is not enough: a key may be spelled like a column. */
    boolean isRepeatedBy(List<String> cells) {
        return looseNames(cells).containsAll(looseNames);
    }

    private static List<String> looseNames(List<String> cells) {
        return cells.stream().limit(used(cells)).map(Cells::looseName).toList();
    }

    /** Finds the columns, or throws {@link BadInput} if a required one is missing or two have its name. */
    static Header of(List<String> names, long line, ReadOptions options) {
        int value = find(names, line, options.value(), options.spell("column", "NAME"));
        return new Header(
                looseNames(names),
                find(names, line, options.key(), options.spell("key", "NAME")),
                find(names, line, options.time(), options.spell("time", "NAME")),
                value);
    }

    private static int find(List<String> names, long line, ReadOptions.Column column, String option) {
        String name = column.name();
        if (name == null) {
            return -1;
        }
        List<Integer> found = matches(names, name);
        if (found.size() > 1) {
            throw new BadInput(line, found.size() + " columns are named " + BadInput.quote(name) + "; rename one");
        }
        if (found.isEmpty() && column.required()) {
            String present =
                    names.stream().limit(MOST_NAMES_SHOWN).map(BadInput::quote).collect(Collectors.joining(", "));
            throw new BadInput(
                    line, "no column " + BadInput.quote(name) + " among " + present + "; choose one with " + option);
        }
        return found.isEmpty() ? -1 : found.get(0);
    }

    /** An exact name wins, so that columns which differ only in case can be told apart. */
    private static List<Integer> matches(List<String> names, String wanted) {
        List<Integer> exact = positions(names, name -> Cells.trim(name).equals(wanted));
        if (!exact.isEmpty()) {
            return exact;
        }
        String loose = Cells.looseName(wanted);
        return positions(
                names, name -> !loose.isEmpty() && Cells.looseName(name).equals(loose));
    }

    private static List<Integer> positions(List<String> names, Predicate<String> test) {
        return IntStream.range(0, names.size())
                .filter(i -> test.test(names.get(i)))
                .boxed()
                .toList();
    }
}
