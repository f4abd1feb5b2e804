package io.gpuflux.samples.kafka.wire;

import org.jspecify.annotations.Nullable;

/**
 * The record key of a total. A series has one instalment, unless a partial comes after the merger has dropped its
 * state. That starts another, so that a small new total never replaces a large old one.
 *
 * @param firstOffset the offset of the first partial in this total
 */
public record Instalment(Series series, long firstOffset) {
    public static Instalment fromBytes(byte @Nullable [] message) {
        return Wire.read("total's key", message, in -> new Instalment(Series.read(in), in.getLong()));
    }

    public byte[] toBytes() {
        return series.write(Long.BYTES).putLong(firstOffset).array();
    }
}
