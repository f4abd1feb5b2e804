package io.gpuflux.samples.read;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The text that is wanted from one row, trimmed. A column that is absent gives an empty cell.
 *
 * @param labelledTotal whether the row begins with a word such as "Total"
 */
record Cells(long line, String key, String time, String value, boolean labelledTotal) {
    /** Splits a format into cells. Rows that it cannot split go to the tally. */
    interface Source {
        @Nullable
        Cells next() throws IOException;

        /** Says whether the format itself gives 1.234 a decimal point, as JSON and comma-separated cells do. */
        boolean favoursPoint();
    }

    /** Strips spaces and the invisible marks of pasted text. No-break spaces, as before AM and PM, become plain ones. */
    static String trim(String cell) {
        int start = 0;
        int end = cell.length();
        while (start < end && isPadding(cell.charAt(start))) {
            start++;
        }
        while (start < end && isPadding(cell.charAt(end - 1))) {
            end--;
        }
        return cell.substring(start, end).replace('\u00A0', ' ').replace('\u202F', ' ');
    }

    private static boolean isPadding(char c) {
        return c <= ' ' || (c > '~' && (Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B'));
    }
}
