package io.gpuflux.scheduler.internal.bins;

/**
 * The counts of one batch. Its arrays must not change afterwards.
 *
 * @param special the count of each code below {@link Binning#FIRST_BUCKET}
 * @param counts the counts of the codes from {@code firstCode} on
 * @param sum with {@code min} and {@code max}, of the finite samples, ordered as by {@link Math#min}; with none they
 *     are 0, positive infinity and negative infinity
 */
@SuppressWarnings("ArrayRecordComponent")
public record Tally(int[] special, int firstCode, int[] counts, double sum, double min, double max) {}
