package io.gpuflux.samples.read;

/**
 * One sample.
 *
 * @param key empty where the row has none
 * @param epochMillis {@link #NO_TIME} where the row has none
 */
public record Row(String key, long epochMillis, double value) {
    public static final long NO_TIME = Long.MIN_VALUE;
    private static final int LONGEST_KEY = 200;

    static String requireShort(String key, long line) {
        if (key.length() > LONGEST_KEY) {
            throw new BadInput(line, "the key is longer than " + LONGEST_KEY + " characters");
        }
        return key;
    }
}
