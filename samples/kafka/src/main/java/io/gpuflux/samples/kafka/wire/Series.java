package io.gpuflux.samples.kafka.wire;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/** One key in one event-time window. It is the record key of a partial, and the key of the merger's state. */
public record Series(String key, Instant start, Duration length) {
    public static Series fromBytes(byte @Nullable [] message) {
        return Wire.read("series", message, Series::read);
    }

    public byte[] toBytes() {
        return write(0).array();
    }

    /** The start goes as seconds and milliseconds, since the earliest window's does not fit a long of milliseconds. */
    ByteBuffer write(int bytesToFollow) {
        byte[] text = Wire.key(key);
        return Wire.start(text.length + Long.BYTES + Short.BYTES + Long.BYTES + bytesToFollow)
                .put(text)
                .putLong(start.getEpochSecond())
                .putShort((short) start.get(ChronoField.MILLI_OF_SECOND))
                .putLong(length.toMillis());
    }

    static Series read(ByteBuffer in) {
        return new Series(
                Wire.readKey(in),
                Instant.ofEpochSecond(in.getLong()).plusMillis(in.getShort()),
                Duration.ofMillis(in.getLong()));
    }
}
