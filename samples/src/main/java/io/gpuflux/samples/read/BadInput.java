package io.gpuflux.samples.read;

/** A fault in the input, with its line. The message is the cause, in one line. */
public final class BadInput extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_QUOTE = 60;

    private final long line;

    BadInput(long line, String cause) {
        super(cause, null, false, false);
        this.line = line;
    }

    /** Starts the message with the cell that is at fault. */
    BadInput(long line, String cell, String fault) {
        this(line, quote(cell) + ' ' + fault);
    }

    public long line() {
        return line;
    }

    /** Replaces control characters, so that text from a file can neither break a line nor drive a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "\uFFFD");
    }

    static String quote(String cell) {
        return '"' + printable(cell.length() > LONGEST_QUOTE ? cell.substring(0, LONGEST_QUOTE) + "..." : cell) + '"';
    }
}
