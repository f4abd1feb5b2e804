package io.gpuflux.internal.histogram;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** The envelope of a stored histogram (mark, version, numbers, checksum), and the encoding of the numbers in it. */
final class Envelope {
    private static final byte[] MARK = {'G', 'H'};
    private static final byte VERSION = 1;
    private static final int HEADER = MARK.length + 1;

    private Envelope() {}

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static final class Writer {
        private static final int LONGEST_NUMBER = 9;

        private byte[] bytes = new byte[256];
        private ByteBuffer buffer = wrap(bytes).put(MARK).put(VERSION);

        /** Writes a number that is not negative, seven bits to a byte from the lowest. */
        Writer unsigned(long value) {
            makeRoom();
            long rest = value;
            for (; rest > 0x7F; rest >>>= 7) {
                buffer.put((byte) (rest | 0x80));
            }
            buffer.put((byte) rest);
            return this;
        }

        Writer signed(int value) {
            return unsigned(Integer.toUnsignedLong((value << 1) ^ (value >> 31)));
        }

        Writer real(double value) {
            makeRoom();
            buffer.putLong(Double.doubleToLongBits(value));
            return this;
        }

        byte[] finish() {
            makeRoom();
            buffer.putInt(checksum(bytes, buffer.position()));
            return Arrays.copyOf(bytes, buffer.position());
        }

        private void makeRoom() {
            if (buffer.remaining() < LONGEST_NUMBER) {
                bytes = Arrays.copyOf(bytes, 2 * bytes.length);
                buffer = wrap(bytes).position(buffer.position());
            }
        }
    }

    /** Every method throws an {@link IllegalArgumentException} for bytes that are not what it reads. */
    static final class Reader {
        private final ByteBuffer buffer;

        Reader(byte[] bytes) {
            int end = bytes.length - Integer.BYTES;
            if (end < HEADER) {
                throw new IllegalArgumentException("They are cut short, at a length of " + bytes.length);
            }
            if (!Arrays.equals(bytes, 0, MARK.length, MARK, 0, MARK.length)) {
                throw new IllegalArgumentException("They do not start with the mark \"GH\"");
            }
            if (bytes[MARK.length] != VERSION) {
                throw new IllegalArgumentException("Their format has version " + Byte.toUnsignedInt(bytes[MARK.length])
                        + ", and this release reads version " + VERSION);
            }
            if (wrap(bytes).getInt(end) != checksum(bytes, end)) {
                throw new IllegalArgumentException("The checksum is wrong, so they are damaged or cut short");
            }
            buffer = wrap(bytes).position(HEADER).limit(end);
        }

        long unsigned() {
            long value = 0;
            for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
                require(1);
                byte next = buffer.get();
                value |= (next & 0x7FL) << shift;
                if (next >= 0) {
                    return value;
                }
            }
            throw new IllegalArgumentException("A number has more than 63 bits");
        }

        int unsignedInt() {
            return (int) atMost(Integer.MAX_VALUE);
        }

        int signedInt() {
            int folded = (int) atMost(0xFFFF_FFFFL);
            return (folded >>> 1) ^ -(folded & 1);
        }

        double real() {
            require(Double.BYTES);
            return buffer.getDouble();
        }

        /** Reads the length of a list, and checks that enough bytes are left for it, so that it is safe to allocate. */
        int length(int leastItemBytes) {
            int length = unsignedInt();
            require((long) length * leastItemBytes);
            return length;
        }

        void finish() {
            if (buffer.hasRemaining()) {
                throw new IllegalArgumentException(buffer.remaining() + " bytes are left over");
            }
        }

        private long atMost(long limit) {
            long value = unsigned();
            if (value > limit) {
                throw new IllegalArgumentException("The number " + value + " is above its limit of " + limit);
            }
            return value;
        }

        private void require(long bytes) {
            if (bytes > buffer.remaining()) {
                throw new IllegalArgumentException(
                        "The content needs " + bytes + " more bytes, and " + buffer.remaining() + " are left");
            }
        }
    }
}
