package io.gpuflux.samples.read;

import java.io.IOException;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text that is wanted from one row, trimmed.
 *
 * @param time null where there is no such column
 * @param labelledTotal whether the row begins with a word such as "Total"
 */
record Cells(long line, String key, @Nullable String time, String value, boolean labelledTotal) {
    private static final Pattern NOT_IN_NAMES = Pattern.compile("[\\s_\\-#\\p{Cf}]");

    /** Splits a format into cells. Rows that it cannot split go to the tally. */
    interface Source {
        @Nullable
        Cells next() throws IOException;

        /** Returns the decimal mark that goes with the format, which decides what 1.234 and 1,234 are. */
        Numbers.Mark usualMark();
    }

    /** Strips spaces, and also the no-break spaces and invisible marks that come with pasted text. */
    static String trim(String cell) {
        int start = 0;
        int end = cell.length();
        while (start < end && isPadding(cell.charAt(start))) {
            start++;
        }
        while (start < end && isPadding(cell.charAt(end - 1))) {
            end--;
        }
        return cell.substring(start, end);
    }

    /** Returns what is compared of a column's name: "VM id" and "vm_id" are the same. */
    static String looseName(String name) {
        return NOT_IN_NAMES
                .matcher(Normalizer.normalize(trim(name), Normalizer.Form.NFKC))
                .replaceAll("")
                .toLowerCase(Locale.ROOT);
    }

    private static boolean isPadding(char c) {
        return c <= ' ' || (c > '~' && (Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B'));
    }
}
