package io.gpuflux.histogram;

/**
 * One bucket of a {@link Histogram}. Which of its bounds belongs to it depends on the {@link Bins}: [lower, upper) for
 * even bins, edges and negative exponential buckets; (lower, upper] for upper bounds and positive exponential buckets;
 * both for the zero bucket. An exponential boundary is rounded towards zero, which keeps that true of every double.
 *
 * @param index the position among fixed bins, from 0; or the exponential index of the samples' magnitude, which is
 *     {@link Integer#MIN_VALUE} for the zero bucket
 * @param lower the bound towards negative infinity
 * @param upper the bound towards positive infinity
 * @param count the number of samples
 */
public record Bucket(int index, double lower, double upper, long count) {}
