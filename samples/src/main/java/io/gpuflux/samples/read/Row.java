package io.gpuflux.samples.read;

/**
 * One sample.
 *
 * @param key empty where the row has none
 * @param epochMillis {@link #NO_TIME} where the row has none
 */
public record Row(String key, long epochMillis, double value) {
    public static final long NO_TIME = Long.MIN_VALUE;
}
