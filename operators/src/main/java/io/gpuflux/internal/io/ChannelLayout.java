package io.gpuflux.internal.io;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Channels;
import java.util.Collections;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The one implementation of {@link Channels}.
 *
 * @param rowValues the values in a row before its padding; without rows, more than any stream holds
 */
public record ChannelLayout(int channels, SortedMap<Integer, Bins> counted, long rowValues, long rowStride)
        implements Channels {
    private static final int MOST_CHANNELS = 1 << 16;
    private static final int MOST_COUNTED = 16;

    public static ChannelLayout interleaved(int channels) {
        if (channels < 1 || channels > MOST_CHANNELS) {
            throw new IllegalArgumentException("channels must be from 1 to " + MOST_CHANNELS + ", not " + channels);
        }
        return new ChannelLayout(channels, Collections.emptySortedMap(), Long.MAX_VALUE, Long.MAX_VALUE);
    }

    @Override
    public Channels count(int channel, Bins bins) {
        if (channel < 0 || channel >= channels) {
            throw new IllegalArgumentException("channel must be from 0 to " + (channels - 1) + ", not " + channel);
        }
        SortedMap<Integer, Bins> more = new TreeMap<>(counted);
        if (more.put(channel, Objects.requireNonNull(bins, "bins")) != null) {
            throw new IllegalArgumentException("Channel " + channel + " is counted already");
        }
        if (more.size() > MOST_COUNTED) {
            throw new IllegalArgumentException("At most " + MOST_COUNTED + " channels can be counted");
        }
        return new ChannelLayout(channels, Collections.unmodifiableSortedMap(more), rowValues, rowStride);
    }

    @Override
    public Channels rows(int pixels, int stride) {
        if (pixels < 1) {
            throw new IllegalArgumentException("A row must have at least 1 pixel, not " + pixels);
        }
        long values = (long) pixels * channels;
        if (stride < values) {
            throw new IllegalArgumentException("A stride of " + stride + " is less than a row's " + values + " values");
        }
        return new ChannelLayout(channels, counted, values, stride);
    }

    @Override
    public String toString() {
        return channels + " channels " + counted
                + (rowStride == Long.MAX_VALUE ? "" : " in rows of " + rowValues + " values, " + rowStride + " apart");
    }
}
