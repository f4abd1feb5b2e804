package io.gpuflux.histogram;

import io.gpuflux.internal.io.ChannelLayout;

/**
 * Interleaved channels, each with its own bins, as in an image or a multi-channel recording. Immutable.
 *
 * <p>The arrays of a stream are read as one sequence of <em>pixels</em>, each with a value for every channel, so a pixel
 * or a row may straddle arrays. A stream that ends inside a pixel fails. Count windows count pixels.
 */
public sealed interface Channels permits ChannelLayout {
    /** Returns pixels of 1 to 65,536 channels, none of which is counted yet. */
    static Channels interleaved(int channels) {
        return ChannelLayout.interleaved(channels);
    }

    /** Returns a copy that also counts a channel, numbered from 0. Up to 16 can be counted; the rest are ignored. */
    Channels count(int channel, Bins bins);

    /**
     * Returns a copy whose pixels stand in rows, with padding that is not counted. The last row's padding may be
     * missing.
     *
     * @param pixels the pixels in a row
     * @param stride the distance from the start of one row to the start of the next, in values
     */
    Channels rows(int pixels, int stride);
}
