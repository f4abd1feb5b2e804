package io.gpuflux.samples.kafka.wire;

import io.gpuflux.histogram.Samples;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values of the samples topic: one sample, or a batch packed as columns. */
public final class SampleRecords {
    private static final byte SINGLE = 0;
    private static final byte PACKED = 1;
    private static final int MOST_KEYS = 65_535;
    private static final int PACKED_SAMPLE_BYTES = Short.BYTES + Long.BYTES + Double.BYTES;

    private SampleRecords() {}

    public static byte[] single(String key, long epochMillis, double value) {
        byte[] text = Wire.key(key);
        return Wire.start(1 + text.length + Long.BYTES + Double.BYTES)
                .put(SINGLE)
                .put(text)
                .putLong(epochMillis)
                .putDouble(value)
                .array();
    }

    /**
     * Packs a batch in 8 bytes, 18 for each sample, and each distinct key's length plus 2. Kafka's default limits let a
     * record's value have 1,048,489 bytes, which is about 58,000 samples. A producer refuses a larger one.
     */
    @SuppressWarnings("ByteBufferBackingArray") // Wire.start allocates it.
    public static byte[] packed(Samples<String> samples) {
        int size = samples.size();
        Map<String, Integer> indexes = new HashMap<>();
        ByteArrayOutputStream keys = new ByteArrayOutputStream();
        for (int i = 0; i < size; i++) {
            if (indexes.putIfAbsent(samples.key(i), indexes.size()) == null) {
                keys.writeBytes(Wire.key(samples.key(i)));
            }
        }
        if (indexes.size() > MOST_KEYS) {
            throw new IllegalArgumentException(
                    "A batch has " + indexes.size() + " keys, but the limit is " + MOST_KEYS);
        }
        ByteBuffer out = Wire.start(1 + Short.BYTES + keys.size() + Integer.BYTES + size * PACKED_SAMPLE_BYTES)
                .put(PACKED)
                .putShort((short) indexes.size())
                .put(keys.toByteArray())
                .putInt(size);
        for (int i = 0; i < size; i++) {
            out.putShort(Objects.requireNonNull(indexes.get(samples.key(i))).shortValue());
        }
        for (int i = 0; i < size; i++) {
            out.putLong(samples.epochMillis(i));
        }
        for (int i = 0; i < size; i++) {
            out.putDouble(samples.value(i));
        }
        return out.array();
    }

    /** Reads either kind, or throws an {@link IllegalArgumentException} that says what is wrong. */
    public static Samples<String> read(byte @Nullable [] message) {
        return Wire.read("record's value", message, in -> {
            byte kind = in.get();
            return switch (kind) {
                case SINGLE ->
                    Samples.of(new String[] {readKey(in)}, new long[] {in.getLong()}, new double[] {in.getDouble()});
                case PACKED -> readPacked(in);
                default -> throw new IllegalArgumentException("The record is of unknown kind " + kind);
            };
        });
    }

    private static Samples<String> readPacked(ByteBuffer in) {
        String[] known = new String[Short.toUnsignedInt(in.getShort())];
        Arrays.setAll(known, i -> readKey(in));
        int size = in.getInt();
        if ((long) size * PACKED_SAMPLE_BYTES != in.remaining()) {
            throw new IllegalArgumentException(
                    "A batch claims " + size + " samples, but has " + in.remaining() + " bytes for them");
        }
        String[] keys = new String[size];
        for (int i = 0; i < size; i++) {
            int index = Short.toUnsignedInt(in.getShort());
            if (index >= known.length) {
                throw new IllegalArgumentException("A sample names key " + index + " of " + known.length);
            }
            keys[i] = known[index];
        }
        long[] times = new long[size];
        double[] values = new double[size];
        in.asLongBuffer().get(times);
        in.position(in.position() + size * Long.BYTES).asDoubleBuffer().get(values);
        in.position(in.limit());
        return Samples.of(keys, times, values);
    }

    private static String readKey(ByteBuffer in) {
        String key = Wire.readKey(in);
        if (key.equals(DeadLetters.KEY)) {
            throw new IllegalArgumentException("The key " + key + " is reserved");
        }
        return key;
    }
}
