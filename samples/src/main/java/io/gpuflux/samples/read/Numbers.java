package io.gpuflux.samples.read;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one column's numbers. A column has one decimal mark, which the first cell that can only be read one way sets. */
final class Numbers {
    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "null", "none");
    private static final Map<String, Double> WORDS = Map.of(
            "nan", Double.NaN,
            "inf", Double.POSITIVE_INFINITY,
            "+inf", Double.POSITIVE_INFINITY,
            "infinity", Double.POSITIVE_INFINITY,
            "+infinity", Double.POSITIVE_INFINITY,
            "-inf", Double.NEGATIVE_INFINITY,
            "-infinity", Double.NEGATIVE_INFINITY);

    private final ReadOptions options;
    private final Mark usual;
    private @Nullable Mark mark;
    private long markLine;

    enum Mark {
        POINT('.', ','),
        COMMA(',', '.');

        private final char symbol;
        private final Pattern number;

        Mark(char symbol, char grouping) {
            this.symbol = symbol;
            // Groups of two are India's.
            String grouped = "[1-9]\\d{0,2}(?:G\\d{2,3}){0,100}G\\d{3}".replace("G", "[" + grouping + " '\u2019]");
            String form = "[+-]?(?:(?:" + grouped + "|\\d+)(?:[M]\\d*)?|[M]\\d+)(?:[eE][+-]?\\d+)?";
            number = Pattern.compile(form.replace('M', symbol));
        }

        private boolean reads(String text) {
            return isPlain(text) || number.matcher(text).matches();
        }

        /** Says whether the text is only digits and at most one mark, as nearly all cells are. */
        private boolean isPlain(String text) {
            int marks = 0;
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (c == symbol) {
                    marks++;
                } else if (c < '0' || c > '9') {
                    return false;
                }
            }
            return marks <= 1 && text.length() > marks;
        }

        private double read(String text) {
            String digits = isPlain(text) ? text : text.replaceAll("[^-+eE\\d" + symbol + "]", "");
            return Double.parseDouble(digits.replace(symbol, '.'));
        }
    }

    Numbers(ReadOptions options, Mark usual) {
        this.options = options;
        this.usual = usual;
        mark = options.decimal();
    }

    static boolean hasDigit(String cell) {
        for (int i = 0; i < cell.length(); i++) {
            if (Character.isDigit(cell.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    static boolean isMissing(String cell) {
        return !hasDigit(cell) && MISSING.contains(cell.toLowerCase(Locale.ROOT));
    }

    /** A quick test that tells numbers from names such as p99. */
    static boolean looksNumeric(String cell) {
        return hasDigit(cell) && !Character.isLetter(cell.charAt(0));
    }

    /** Says whether the cell is a number with either mark, or a word for no value, NaN or an infinity. */
    static boolean isValue(String cell) {
        String text = ascii(cell);
        return Mark.POINT.reads(text)
                || Mark.COMMA.reads(text)
                || WORDS.containsKey(text.toLowerCase(Locale.ROOT))
                || (!text.isEmpty() && isMissing(text));
    }

    /** Says whether the cell is one like 1,234, whose meaning a later cell may show. */
    boolean isUnsettled(String cell) {
        if (mark != null || cell.indexOf(other(usual).symbol) < 0) {
            return false;
        }
        String text = ascii(cell);
        return Mark.POINT.reads(text) && Mark.COMMA.reads(text);
    }

    void learn(String cell, long line) {
        if (mark == null && (cell.indexOf('.') >= 0 || cell.indexOf(',') >= 0)) {
            String text = ascii(cell);
            if (Mark.POINT.reads(text) != Mark.COMMA.reads(text)) {
                mark = Mark.POINT.reads(text) ? Mark.POINT : Mark.COMMA;
                markLine = line;
            }
        }
    }

    double parse(String cell, long line) {
        learn(cell, line);
        String text = ascii(cell);
        if (isUnsettled(cell)) {
            throw new BadInput(
                    line,
                    BadInput.quote(cell) + " may be " + Mark.POINT.read(text) + " or " + Mark.COMMA.read(text)
                            + "; say which with " + options.spell("decimal", "point") + " or "
                            + options.spell("decimal", "comma"));
        }
        Mark reading = mark != null ? mark : usual;
        if (reading.reads(text)) {
            if (mark == null && text.indexOf(usual.symbol) >= 0) {
                mark = usual;
                markLine = line;
            }
            double value = reading.read(text);
            if (Double.isInfinite(value)) {
                throw new BadInput(line, BadInput.quote(cell) + " is too large for a double");
            }
            return value;
        }
        Double word = WORDS.get(text.toLowerCase(Locale.ROOT));
        if (word != null) {
            return word;
        }
        if (!other(reading).reads(text)) {
            throw new BadInput(line, BadInput.quote(cell) + " is not a number");
        }
        String found = other(reading).name().toLowerCase(Locale.ROOT);
        throw new BadInput(
                line,
                BadInput.quote(cell) + " needs a decimal " + found + ", unlike "
                        + (markLine == 0 ? "what was asked for" : "line " + markLine) + "; if all rows have one, use "
                        + options.spell("decimal", found));
    }

    private static Mark other(Mark mark) {
        return mark == Mark.POINT ? Mark.COMMA : Mark.POINT;
    }

    /** Maps the typographic minus, wide digits and narrow spaces. Superscripts stay, or 10² would be 102. */
    private static String ascii(String cell) {
        for (int i = 0; i < cell.length(); i++) {
            if (cell.charAt(i) > '~') {
                return cell.matches(".*\\p{No}.*")
                        ? cell
                        : Normalizer.normalize(cell, Normalizer.Form.NFKC).replace('\u2212', '-');
            }
        }
        return cell;
    }
}
