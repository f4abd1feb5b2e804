package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * Separates interleaved channels into columns. Padding and ignored channels stay behind, so they never cross to a
 * device. Pixels and rows may straddle arrays.
 */
final class ChannelSeparator<A> implements Inlet.Reader<A> {
    private final Element element;
    private final ChannelLayout layout;
    private final Inlet.Feed feed;
    private final int channels;
    private final int[] counted;
    private final Object partialPixel;
    private int partialLength;
    private long placeInRow;

    private Object[] columns = {};
    private int pixels;

    ChannelSeparator(Element element, ChannelLayout layout, Inlet.Feed feed) {
        this.element = element;
        this.layout = layout;
        this.feed = feed;
        this.channels = layout.channels();
        this.counted =
                layout.counted().keySet().stream().mapToInt(Integer::intValue).toArray();
        this.partialPixel = element.newArray(channels);
    }

    @Override
    public boolean read(A array) {
        int length = Array.getLength(array);
        columns = new Object[counted.length];
        Arrays.setAll(columns, column -> feed.newArray(element, (int) (((long) length + partialLength) / channels)));
        pixels = 0;
        int at = 0;
        while (at < length) {
            boolean padding = placeInRow >= layout.rowValues();
            int run = (int) Math.min(length - at, (padding ? layout.rowStride() : layout.rowValues()) - placeInRow);
            if (!padding) {
                readPixels(array, at, at + run);
            }
            at += run;
            placeInRow = (placeInRow + run) % layout.rowStride();
        }
        return feed.addArrays(columns, pixels, null, null);
    }

    @Override
    public void finish() {
        if (partialLength > 0) {
            throw new IllegalArgumentException(
                    "The stream ended " + partialLength + " values into a pixel of " + channels + " channels");
        }
    }

    private void readPixels(Object array, int from, int to) {
        int at = partialLength > 0 ? from + addToPartial(array, from, to) : from;
        int whole = (to - at) / channels;
        separate(array, at, whole);
        addToPartial(array, at + whole * channels, to);
    }

    private int addToPartial(Object array, int from, int to) {
        int taken = Math.min(to - from, channels - partialLength);
        System.arraycopy(array, from, partialPixel, partialLength, taken);
        partialLength += taken;
        if (partialLength == channels) {
            partialLength = 0;
            separate(partialPixel, 0, 1);
        }
        return taken;
    }

    private void separate(Object array, int from, int count) {
        for (int column = 0; column < counted.length; column++) {
            Object target = columns[column];
            int first = from + counted[column];
            for (int pixel = 0; pixel < count; pixel++) {
                element.set(target, pixels + pixel, element.get(array, first + pixel * channels));
            }
        }
        pixels += count;
    }
}
