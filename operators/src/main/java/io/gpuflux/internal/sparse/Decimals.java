package io.gpuflux.internal.sparse;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Reads numbers as C and Fortran programs print them, to the nearest double. */
final class Decimals {
    /** Fortran may write a D for the E, and leaves the letter out of an exponent with three digits. */
    private static final Pattern BARE_EXPONENT = Pattern.compile("(?<=\\.\\d{0,40})(?=[+-]\\d{3}$)");

    private static final Pattern DECIMAL = Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?");

    /** The powers of ten that a double holds exactly. */
    private static final double[] POWERS =
            DoubleStream.iterate(1, power -> power * 10).limit(23).toArray();

    private static final long EXACT_INTEGERS = 1L << 53;

    private Decimals() {}

    /** Returns the number in a range of text, which is not empty. */
    static double parse(char[] text, int start, int end) throws NumberFormatException {
        boolean negative = text[start] == '-';
        int i = negative || text[start] == '+' ? start + 1 : start;
        long significand = 0;
        int digits = 0;
        int point = -1;
        for (; i < end && (isDigit(text[i]) || (text[i] == '.' && point < 0)); i++) {
            if (text[i] == '.') {
                point = digits;
            } else {
                significand = Math.min(significand, EXACT_INTEGERS) * 10 + (text[i] - '0');
                digits++;
            }
        }
        int exponent = digits == 0 ? Integer.MAX_VALUE : i == end ? 0 : exponent(text, i, end);
        if (exponent == Integer.MAX_VALUE) {
            return unusual(new String(text, start, end - start));
        }
        exponent -= point < 0 ? 0 : digits - point;
        if (significand > EXACT_INTEGERS || Math.abs(exponent) >= POWERS.length) {
            return Double.parseDouble(new String(text, start, end - start));
        }
        // Both operands are exact, so this rounds only once.
        double magnitude = exponent < 0 ? significand / POWERS[-exponent] : significand * POWERS[exponent];
        return negative ? -magnitude : magnitude;
    }

    /** Returns an exponent of the usual form, or else the greatest int. */
    private static int exponent(char[] text, int start, int end) {
        if ((text[start] != 'e' && text[start] != 'E') || start + 1 == end) {
            return Integer.MAX_VALUE;
        }
        boolean negative = text[start + 1] == '-';
        int first = negative || text[start + 1] == '+' ? start + 2 : start + 1;
        if (first == end || end - first > 4) {
            return Integer.MAX_VALUE;
        }
        int exponent = 0;
        for (int i = first; i < end; i++) {
            if (!isDigit(text[i])) {
                return Integer.MAX_VALUE;
            }
            exponent = exponent * 10 + (text[i] - '0');
        }
        return negative ? -exponent : exponent;
    }

    private static double unusual(String word) {
        String lower = word.toLowerCase(Locale.ROOT).replace('\u2212', '-');
        return switch (lower) {
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            case "nan", "+nan", "-nan" -> Double.NaN;
            default -> {
                String decimal = BARE_EXPONENT.matcher(lower.replace('d', 'e')).replaceFirst("e");
                // Java's parser also takes hexadecimal and a trailing f or d, which in a file mean it is corrupt.
                if (!DECIMAL.matcher(decimal).matches()) {
                    throw new NumberFormatException(word);
                }
                yield Double.parseDouble(decimal);
            }
        };
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
