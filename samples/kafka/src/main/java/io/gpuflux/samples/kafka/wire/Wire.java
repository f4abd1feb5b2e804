package io.gpuflux.samples.kafka.wire;

import io.gpuflux.histogram.Histogram;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What all the formats share: a leading version byte, big-endian numbers, and keys as a length and UTF-8. */
final class Wire {
    static final byte VERSION = 1;

    private static final int LONGEST_KEY = 1024;

    private Wire() {}

    static ByteBuffer start(int bytesAfterVersion) {
        return ByteBuffer.allocate(1 + bytesAfterVersion).put(VERSION);
    }

    /** Parses a whole message. Whatever is wrong with it is an {@link IllegalArgumentException}. */
    static <T> T read(String what, byte @Nullable [] message, Function<ByteBuffer, T> body) {
        if (message == null) {
            throw new IllegalArgumentException("The " + what + " is missing");
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(message);
            int version = Byte.toUnsignedInt(in.get());
            if (version != VERSION) {
                throw new IllegalArgumentException(
                        "The " + what + " has version " + version + ", but only version " + VERSION + " is known");
            }
            T value = body.apply(in);
            if (in.hasRemaining()) {
                throw new IllegalArgumentException("The " + what + " has " + in.remaining() + " bytes too many");
            }
            return value;
        } catch (BufferUnderflowException cutShort) {
            throw new IllegalArgumentException(
                    "The " + what + " is cut short at " + message.length + " bytes", cutShort);
        }
    }

    static byte[] key(String key) {
        byte[] text = key.getBytes(StandardCharsets.UTF_8);
        requireKeyLength(text.length);
        return ByteBuffer.allocate(Short.BYTES + text.length)
                .putShort((short) text.length)
                .put(text)
                .array();
    }

    static String readKey(ByteBuffer in) {
        int length = Short.toUnsignedInt(in.getShort());
        requireKeyLength(length);
        byte[] text = new byte[length];
        in.get(text);
        String key = new String(text, StandardCharsets.UTF_8);
        // The constructor replaces bad bytes, which would make different keys equal.
        if (key.indexOf(0xFFFD) >= 0 && !Arrays.equals(key.getBytes(StandardCharsets.UTF_8), text)) {
            throw new IllegalArgumentException("A key is not UTF-8");
        }
        return key;
    }

    static Histogram readHistogram(ByteBuffer in) {
        byte[] rest = new byte[in.remaining()];
        in.get(rest);
        return Histogram.fromBytes(rest);
    }

    private static void requireKeyLength(int length) {
        if (length > LONGEST_KEY) {
            throw new IllegalArgumentException("A key has " + length + " bytes, but the limit is " + LONGEST_KEY);
        }
    }
}
