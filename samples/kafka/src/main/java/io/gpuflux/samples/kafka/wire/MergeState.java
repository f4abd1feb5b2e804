package io.gpuflux.samples.kafka.wire;

import io.gpuflux.histogram.Histogram;

/**
 * What the merger stores for a series.
 *
 * @param firstOffset names the {@link Instalment}
 * @param updatedMillis when the last partial was merged, on the merger's clock
 */
public record MergeState(long firstOffset, long updatedMillis, Histogram total) {
    public static MergeState fromBytes(byte[] message) {
        return Wire.read(
                "merger's state", message, in -> new MergeState(in.getLong(), in.getLong(), Wire.readHistogram(in)));
    }

    public byte[] toBytes() {
        byte[] histogram = total.toBytes();
        return Wire.start(2 * Long.BYTES + histogram.length)
                .putLong(firstOffset)
                .putLong(updatedMillis)
                .put(histogram)
                .array();
    }
}
