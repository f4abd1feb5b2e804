package io.gpuflux.samples.read;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one column's numbers. A column has one unit, and one decimal mark, which a cell with one meaning shows. */
final class Numbers {
    private static final Pattern MISSING = Pattern.compile("(?i)|na|#?n/a|null|none|\\[(n/a|not supported)]");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");

    /** After a space, any word. With no space only a usual symbol, as the letters of 12d or 10O may be a slip. */
    private static final String UNIT = "(?<unit>| [\\p{L}%°\\p{Sc}][\\p{L}\\p{No}%°/]*+"
            + "|%|°?[CF]|°|min|h|rpm|dBm?|[nuμmkKMGT]?(?:i?B|b|bit|bps|s|m|g|Wh?|V|A|J|Hz|Pa)(?:/[sh])?)";

    private final ReadOptions options;
    private final boolean favoursPoint;
    private final Map<String, Long> firstLineOfUnit = new HashMap<>();
    private @Nullable Mark mark;
    private long markLine;
    private String unit = "";
    private long unitLine;

    private record Quantity(double value, String unit) {}

    enum Mark {
        POINT('.', ','),
        COMMA(',', '.');

        private final char symbol;
        private final Pattern form;

        Mark(char symbol, char grouping) {
            this.symbol = symbol;
            // Groups of two are India's.
            String grouped = "[1-9]\\d{0,2}(?:G\\d{2,3}){0,100}G\\d{3}".replace("G", "[" + grouping + " '\u2019]");
            String number = "([+-]?(?:(?:\\d++|(" + grouped + "))(?:[M]\\d*+)?|[M]\\d++)(?:[eE][+-]?\\d++)?)";
            form = Pattern.compile(number.replace('M', symbol) + UNIT);
        }

        private @Nullable Quantity read(String cell) {
            Matcher parts = form.matcher(ascii(cell));
            if (!parts.matches()) {
                return null;
            }
            String digits =
                    parts.group(2) == null ? parts.group(1) : parts.group(1).replaceAll("[^-+eE\\d" + symbol + "]", "");
            return new Quantity(
                    Double.parseDouble(digits.replace(symbol, '.')),
                    parts.group("unit").strip());
        }
    }

    /** Takes whether 1.234 is known to have a decimal point, until a cell shows a decimal comma. */
    Numbers(ReadOptions options, boolean favoursPoint) {
        this.options = options;
        this.favoursPoint = favoursPoint;
        mark = options.decimal;
    }

    static boolean isMissing(String cell) {
        return !looksNumeric(cell) && MISSING.matcher(cell).matches();
    }

    /** A quick test that tells numbers from names such as p99. */
    static boolean looksNumeric(String cell) {
        return !cell.isEmpty()
                && (Character.isDigit(cell.charAt(0))
                        || (!Character.isLetter(cell.charAt(0)) && cell.chars().anyMatch(Character::isDigit)));
    }

    /** Says whether the cell is a number with either mark, or a word for no value, NaN or an infinity. */
    static boolean isValue(String cell) {
        return Mark.POINT.read(cell) != null
                || Mark.COMMA.read(cell) != null
                || NOT_FINITE.matcher(ascii(cell)).matches()
                || (!cell.isEmpty() && isMissing(cell));
    }

    /** Says whether the cell is one like 1,234, whose meaning a later cell may show. */
    boolean isUnsettled(String cell) {
        return mark == null
                && (shows(cell, Mark.COMMA) || (!favoursPoint && shows(cell, Mark.POINT)))
                && Mark.POINT.read(cell) != null
                && Mark.COMMA.read(cell) != null;
    }

    void learn(String cell, long line) {
        if (mark == null && (shows(cell, Mark.POINT) || shows(cell, Mark.COMMA))) {
            boolean point = Mark.POINT.read(cell) != null;
            if (point != (Mark.COMMA.read(cell) != null)) {
                mark = point ? Mark.POINT : Mark.COMMA;
                markLine = line;
            }
        }
    }

    /** Says whether the cell's unit would become the column's on no other evidence, though it may be a stray word. */
    boolean isUnitInDoubt(String cell, long line) {
        if (unitLine != 0) {
            return false;
        }
        learnUnit(cell, line);
        return unitLine == 0 && unitOf(cell).filter(its -> !its.isEmpty()).isPresent();
    }

    /** Settles on the first unit, or the lack of one, that two lines share. */
    void learnUnit(String cell, long line) {
        if (unitLine == 0) {
            unitOf(cell).ifPresent(its -> {
                long first = firstLineOfUnit.computeIfAbsent(its, unused -> line);
                if (first != line) {
                    unit = its;
                    unitLine = first;
                }
            });
        }
    }

    private static Optional<String> unitOf(String cell) {
        return Optional.ofNullable(Mark.POINT.read(cell))
                .or(() -> Optional.ofNullable(Mark.COMMA.read(cell)))
                .map(Quantity::unit);
    }

    double parse(String cell, long line) {
        learn(cell, line);
        Quantity read = (mark == null ? Mark.POINT : mark).read(cell);
        if (read == null && NOT_FINITE.matcher(ascii(cell)).matches()) {
            return Double.parseDouble(
                    ascii(cell).replaceAll("(?i)inf.*", "Infinity").replaceAll("(?i)nan", "NaN"));
        } else if (read == null || isUnsettled(cell)) {
            throw new BadInput(line, cell, whyUnread(cell));
        } else if (Double.isInfinite(read.value())) {
            throw new BadInput(line, cell, "is too large for a double");
        }
        if (mark == null && shows(cell, Mark.POINT)) {
            mark = Mark.POINT;
            markLine = line;
        }
        if (unitLine == 0) {
            unit = read.unit();
            unitLine = line;
        } else if (!read.unit().equals(unit)) {
            String first = unit.isEmpty() ? " has none" : " is in " + BadInput.quote(unit);
            throw new BadInput(line, cell, "breaks the column's one unit: line " + unitLine + first);
        }
        return read.value();
    }

    String unit() {
        return unit;
    }

    private String whyUnread(String cell) {
        Quantity point = Mark.POINT.read(cell);
        Quantity comma = Mark.COMMA.read(cell);
        if (point != null && comma != null) {
            return "may be " + point.value() + " or " + comma.value() + "; say which with "
                    + options.spell("decimal", "point") + " or " + options.spell("decimal", "comma");
        } else if (point == null && comma == null) {
            return "is not a number";
        }
        String found = point != null ? "point" : "comma";
        return "needs a decimal " + found + ", unlike " + (markLine == 0 ? "what was asked for" : "line " + markLine)
                + "; if all rows have one, use " + options.spell("decimal", found);
    }

    private static boolean shows(String cell, Mark mark) {
        return ascii(cell).indexOf(mark.symbol) >= 0;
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
