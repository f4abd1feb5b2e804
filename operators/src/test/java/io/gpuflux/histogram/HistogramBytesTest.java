package io.gpuflux.histogram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

class HistogramBytesTest {
    private static final String FIXTURES = "/io/gpuflux/histogram/version-1.csv";
    private static final double[] SAMPLES = {Double.NaN, -1 / 0.0, 1 / 0.0, 1 / 0.0, -3, 0, 1.5, 1.5, 700, 4096};
    private static final Map<String, Bins> BINS = Map.of(
            "even", Bins.even(0, 1000, 1000),
            "edges", Bins.edges(0, 1, 1000),
            "upper-bounds", Bins.upperBounds(0, 1000),
            "exponential", Bins.exponential().maxBuckets(8).zeroThreshold(0.25));

    /** No NaNs or infinities, and a sum, minimum and maximum of 0. */
    private static final String ZEROS = "000000" + "0000000000000000" + "0000000000000000" + "0000000000000000";

    @ParameterizedTest
    @CsvFileSource(resources = FIXTURES)
    void versionOneIsReadAndWrittenAsStored(String bins, String hex) {
        Histogram expected = Counted.of(BINS.get(bins), SAMPLES);

        assertThat(Histogram.fromBytes(HexFormat.of().parseHex(hex))).isEqualTo(expected);
        assertThat(HexFormat.of().formatHex(expected.toBytes())).isEqualTo(hex);
    }

    @ParameterizedTest
    @CsvFileSource(resources = FIXTURES)
    void everyFlippedBitAndEveryOtherLengthIsRefused(String bins, String hex) {
        byte[] bytes = HexFormat.of().parseHex(hex);
        for (int bit = 0; bit < 8 * bytes.length; bit++) {
            byte[] damaged = bytes.clone();
            damaged[bit / 8] ^= (byte) (1 << (bit % 8));
            refused(damaged, bit < 16 ? "mark" : bit < 24 ? "version" : "checksum");
        }
        for (int length = 0; length < bytes.length; length++) {
            refused(Arrays.copyOf(bytes, length), "cut short");
        }
        refused(Arrays.copyOf(bytes, bytes.length + 1), "checksum");
    }

    @ParameterizedTest
    @CsvFileSource(resources = FIXTURES)
    void damageUnderAValidChecksumIsRefusedOrGivesAUsableHistogram(String bins, String hex) {
        byte[] bytes = HexFormat.of().parseHex(hex);
        int refusals = 0;
        for (int at = 3; at < bytes.length - 4; at++) {
            for (int value : new int[] {0, 1, 2, 3, 0x15, 0x40, 0x7F, 0x80, 0xF0, 0xFF}) {
                byte[] damaged = bytes.clone();
                damaged[at] = (byte) value;
                Histogram read;
                try {
                    read = Histogram.fromBytes(signed(damaged));
                } catch (IllegalArgumentException e) {
                    assertThat(e).hasMessageStartingWith("Cannot read a histogram");
                    refusals++;
                    continue;
                }
                assertThat(read.quantile(0.5)).isBetween(read.min(), read.max());
                assertThat(Arrays.stream(read.counts()).sum() + read.underflow() + read.overflow() + read.nan())
                        .isEqualTo(read.total());
                assertThat(Histogram.fromBytes(read.toBytes())).isEqualTo(read);
            }
        }
        assertThat(refusals).isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "09, no kind of bins",
        "01 80808008, needs 134217728 more bytes",
        "01 ffffffff7f, above its limit",
        "01 ffffffffffffffffff01, more than 63 bits",
        "0200 ZEROS 0000 ffffffff07, needs 4294967294 more bytes",
        "0200 ZEROS 0000 01 0201, index 1 is not from 0 to 0",
        "0200 ZEROS 0100 00, no underflow",
        "0200 ZEROS 0000 00, 0 finite samples cannot have",
        "0200 ZEROS 0000 01 0001 00, left over",
        "03 00 02 0000000000000000 ZEROS 00 02 00 00, scale 1 is impossible",
        "03 00 02 0000000000000000 ZEROS 00 00 00 02 0001 0501, exceed the limit",
        "03 00 02 0000000000000000 ZEROS 01 00 00 01 00ffffffffffffffff7f, overflows",
    })
    void impossibleContentIsNamedAndAllocatesLittle(String content, String cause) {
        String hex = "474801" + content.replace("ZEROS", ZEROS).replace(" ", "") + "00000000";
        byte[] bytes = signed(HexFormat.of().parseHex(hex));

        assertThat(Allocation.bytesOf(() -> refused(bytes, cause))).isLessThan(16 << 20);
    }

    @Test
    void millionsOfBinsCostLittleToStoreAndRead() {
        long allocated = Allocation.bytesOf(() -> {
            byte[] bytes = Histogram.empty(Bins.even(0, 1, 1 << 24)).toBytes();
            assertThat(bytes).hasSizeLessThan(64);
            assertThat(Histogram.fromBytes(bytes).buckets().get(1 << 23))
                    .isEqualTo(new Bucket(1 << 23, 0.5, 0.5 + 0x1p-24, 0));
        });
        assertThat(allocated).isLessThan(16 << 20);
    }

    private static byte[] signed(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, bytes.length - 4);
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.length - 4, (int) crc.getValue());
        return bytes;
    }

    private static void refused(byte[] bytes, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Histogram.fromBytes(bytes))
                .withMessageContaining(cause);
    }
}
