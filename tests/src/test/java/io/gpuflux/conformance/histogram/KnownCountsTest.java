package io.gpuflux.conformance.histogram;

import static io.gpuflux.conformance.histogram.Streams.only;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuflux.ArrayOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Table;
import io.gpuflux.testing.Target;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Inputs that have broken other libraries, and counts that others computed. */
class KnownCountsTest {
    @OnEveryTarget
    void wholeNumbersNeitherTruncateNorOverflow(Target target) {
        GpuOperators gpu = target.operators();
        Histogram narrow = count(gpu.ints(), Bins.even(0, 12, 7), new int[] {2, 6, 7, 2, 3, 0, 2, 2, 6, 999});
        assertThat(narrow.counts()).containsExactly(1, 5, 0, 2, 1, 0, 0);
        assertThat(narrow.overflow()).isEqualTo(1);

        int[] wide = {-1_500_000_000, -1, 0, 1_499_999_999};
        assertThat(filled(count(gpu.ints(), Bins.even(-1.5e9, 1.5e9, 100), wide)))
                .containsExactly(0, 49, 50, 99);
        assertThat(count(gpu.bytes(), Bins.even(-60, 64, 4), new byte[] {-60, -1, 10, 63})
                        .counts())
                .containsExactly(1, 1, 1, 1);
    }

    @OnEveryTarget
    void samplesBesideAnEdgeStayOnTheirSide(Target target) {
        GpuOperators gpu = target.operators();
        assertThat(filled(count(gpu.floats(), Bins.even(-1, 1, 10), new float[] {0.99999994f})))
                .containsExactly(9);
        double[] hundred = IntStream.range(0, 100).asDoubleStream().toArray();
        assertThat(count(gpu.doubles(), Bins.even(0, 100, 100), hundred).counts())
                .hasSize(100)
                .containsOnly(1);
        double[] around = {Math.nextDown(256.0), 256, Math.nextUp(256.0)};
        assertThat(count(gpu.doubles(), Bins.exponential(3), around).buckets())
                .extracting(Bucket::index, Bucket::count)
                .containsExactly(tuple(63, 2L), tuple(64, 1L));
    }

    @OnEveryTarget
    void countsPassWhatAFloatHolds(Target target) {
        assertThat(count(target.operators().bytes(), Bins.even(-1, 1, 2), new byte[16_777_217])
                        .counts())
                .containsExactly(0, 16_777_217);
    }

    @OnEveryTarget
    void exponentialBinsTakeInfinityAndNegativeZero(Target target) {
        double[] samples = {1, Double.POSITIVE_INFINITY, 2, -0.0};
        Histogram histogram = count(target.operators().doubles(), Bins.exponential(), samples);
        assertThat(histogram.overflow()).isEqualTo(1);
        assertThat(histogram.buckets().get(0))
                .extracting(Bucket::index, Bucket::count)
                .containsExactly(Integer.MIN_VALUE, 1L);
        assertThat(List.of(histogram.sum(), histogram.min(), histogram.max())).containsExactly(3.0, -0.0, 2.0);
    }

    @Test
    void aLimitOfOneBucketIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Bins.exponential().maxBuckets(1))
                .withMessageContaining("1");
    }

    @OnEveryTarget
    void realTelemetryHasNumPysCounts(Target target) throws IOException {
        for (Map<String, String> row : Table.read("expected/histograms.tsv")) {
            double[] samples = Table.read("telemetry/" + row.get("file")).stream()
                    .mapToDouble(record -> Double.parseDouble(record.get(row.get("column"))))
                    .toArray();
            Bins bins = Bins.even(
                    Double.parseDouble(row.get("lower")),
                    Double.parseDouble(row.get("upper")),
                    Integer.parseInt(row.get("bins")));
            Histogram histogram = count(target.operators().doubles(), bins, samples);

            assertThat(histogram.counts())
                    .as(row.get("file"))
                    .isEqualTo(Arrays.stream(row.get("counts").split(" "))
                            .mapToLong(Long::parseLong)
                            .toArray());
            assertThat(histogram.underflow()).isEqualTo(Long.parseLong(row.get("underflow")));
            assertThat(histogram.overflow()).isEqualTo(Long.parseLong(row.get("overflow")));
        }
    }

    @OnEveryTarget
    void exponentialIndexesAreOpenTelemetrys(Target target) throws IOException {
        for (Map<String, String> row : Table.read("expected/exponential-index.tsv")) {
            double[] copies = new double[100];
            Arrays.fill(copies, Double.parseDouble(row.get("value_hex")));
            Bins bins = Bins.exponential(Integer.parseInt(row.get("scale")));
            assertThat(filled(count(target.operators().doubles(), bins, copies)))
                    .as(row.toString())
                    .containsExactly(Integer.parseInt(row.get("expected_index")));
        }
    }

    @NoLaunch
    @OnEveryTarget
    void aStreamThatEndsInsideAValueFailsAfterTheWholeOnes(Target target) {
        ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 0, 0, 0, 2, 0, 0});
        StepVerifier.create(
                        Flux.just(buffer).transform(target.operators().ints().decode(ByteOrder.LITTLE_ENDIAN)))
                .assertNext(values -> assertThat(values).containsExactly(1))
                .verifyErrorMessage("The stream ended 3 bytes into a value of 4 bytes");
        assertThat(buffer.position()).isZero();
        assertThat(buffer.order()).isEqualTo(ByteOrder.BIG_ENDIAN);
    }

    @OnEveryTarget
    void aStreamThatEndsInsideAPixelFails(Target target) {
        Channels channels = Channels.interleaved(3).count(1, Bins.even(0, 8, 8));
        StepVerifier.create(Flux.just(new int[] {1, 2, 3, 4, 5})
                        .transform(target.operators().ints().histogram(channels)))
                .verifyErrorMessage("The stream ended 2 values into a pixel of 3 channels");
    }

    private static <A> Histogram count(ArrayOperators<A> gpu, Bins bins, A samples) {
        return only(Flux.just(samples).transform(gpu.histogram(bins)));
    }

    private static List<Integer> filled(Histogram histogram) {
        return histogram.buckets().stream()
                .filter(bucket -> bucket.count() > 0)
                .map(Bucket::index)
                .toList();
    }
}
