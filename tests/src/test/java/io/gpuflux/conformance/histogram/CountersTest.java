package io.gpuflux.conformance.histogram;

import static io.gpuflux.conformance.histogram.SampleType.DOUBLES;
import static io.gpuflux.conformance.histogram.Streams.NEVER;
import static io.gpuflux.conformance.histogram.Streams.only;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Where counters live, and how many there are, decides what crosses back and never what is counted. */
class CountersTest {
    @Tag("oclgrind")
    @OnEveryOpenClTarget
    void everyPlaceForCountersGivesTheSameCounts(Target target) {
        for (Counters counters : Counters.values()) {
            long bytesBack = countWith(target, target.tuning().withCounters(counters));
            assertThat(bytesBack > 12 * 1000)
                    .as("%s returns each bucket", counters)
                    .isEqualTo(counters == Counters.HOST);
        }
    }

    @Tag("oclgrind")
    @OnEveryOpenClTarget
    void otherKnobsGiveTheSameCounts(Target target) {
        Tuning tuning = target.tuning();
        countWith(target, tuning.withItemsPerWorkItem(37));
        countWith(target, tuning.withGroupSize(4).withVectorWidth(2).withItemsPerWorkItem(5));
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void channelsHaveCountersOfTheirOwn(Target target) {
        Channels channels = Channels.interleaved(4)
                .count(0, Bins.edges(0, 2, 4))
                .count(1, Bins.edges(0, 3, 5))
                .count(2, Bins.edges(0, 1, 2, 3));
        Flux<byte[]> pixels = Flux.just(new byte[] {0, 2, 1, (byte) 255, 3, 4, 2, (byte) 128});
        for (long copies : new long[] {1, 100}) {
            assertThat(only(pixels.repeat(copies - 1)
                            .transform(oneBatch(target).unsignedBytes().histogram(channels))))
                    .extracting(Histogram::counts)
                    .containsExactly(
                            new long[] {copies, copies}, new long[] {copies, copies}, new long[] {0, copies, copies});
        }
    }

    @NoLaunch
    @OnEveryOpenClTarget
    void aTuningPastTheDevicesLimitsIsRefused(Target target) {
        Map.of(
                        target.tuning().withGroupSize(1 << 24),
                        ".*groups of 16777216 work-items, but the largest that .* runs has \\d+.*",
                        target.tuning().withCounters(Counters.LOCAL),
                        ".*needs \\d+ bytes of local memory, but .* has \\d+.*")
                .forEach((tuning, message) -> {
                    Flux<Histogram> flux = Flux.just(new double[] {1})
                            .transform(
                                    target.operators().tuning(tuning).doubles().histogram(Bins.even(0, 1, 1 << 22)));
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> GpuOperators.explain(flux))
                            .withMessageMatching(message);
                    StepVerifier.create(flux)
                            .verifyErrorSatisfies(error -> assertThat(error)
                                    .isInstanceOf(IllegalArgumentException.class)
                                    .hasMessageMatching(message));
                });
    }

    @OnEveryTarget
    void fromOneBinToTwoToThe24(Target target) {
        int[] samples = new Random(1).ints(200_000, 0, 1 << 24).toArray();
        samples[0] = 0;
        samples[1] = (1 << 24) - 1;
        for (int shift : new int[] {24, 23, 8, 0}) {
            long[] expected = new long[1 << 24 - shift];
            IntStream.of(samples).forEach(sample -> expected[sample >> shift]++);
            Histogram histogram = only(Flux.just(samples)
                    .transform(target.operators().ints().histogram(Bins.even(0, 1 << 24, expected.length))));
            assertThat(Arrays.mismatch(histogram.counts(), expected))
                    .as("the first wrong one of %d bins", expected.length)
                    .isEqualTo(-1);
        }
    }

    /** Scale 0 has counters for 32 octaves. Fewer may wrap past the last counter; more would share counters. */
    @Tag("oclgrind")
    @OnEveryTarget
    void bucketsMayWrapOrGoRoundTheRingOfCounters(Target target) {
        Reference layout = Reference.exponential(0);
        for (int octaves : new int[] {31, 32, 33, 34, 500}) {
            for (int first : new int[] {-7, 1}) {
                List<Number> samples = IntStream.range(0, 510)
                        .<Number>mapToObj(i -> Math.scalb(i % 3 == 0 ? -1.0 : 1.0, first + i % octaves))
                        .toList();
                Flux<double[]> source = Flux.just(DOUBLES.toArray(samples));
                Histogram histogram =
                        only(source.transform(oneBatch(target).doubles().histogram(layout.bins())));
                layout.check(octaves + " octaves from " + first, histogram, samples);
            }
        }
    }

    @OnEveryOpenClTarget
    void onlyCountsComeBack(Target target) {
        double[] samples = new Random(1).doubles(1 << 16).toArray();
        SchedulerStats before = target.scheduler().stats();
        Histogram histogram =
                only(Flux.just(samples).transform(oneBatch(target).doubles().histogram(Bins.even(0, 1, 64))));
        SchedulerStats after = target.scheduler().stats();

        assertThat(histogram.total()).isEqualTo(samples.length);
        assertThat(after.kernelLaunches() - before.kernelLaunches()).isEqualTo(1);
        assertThat(after.bytesToDevice() - before.bytesToDevice()).isBetween(8L << 16, (8L << 16) + 1024);
        assertThat(after.bytesFromDevice() - before.bytesFromDevice()).isBetween(4L * 64, 2048L);
    }

    private static GpuOperators oneBatch(Target target) {
        return target.operators().batching(1 << 16, NEVER);
    }

    /** Checks spread samples, equal ones and a few, and returns the most bytes that came back for any. */
    private static long countWith(Target target, Tuning tuning) {
        Random random = new Random(5);
        Reference layout = Reference.even(-3, 5, 21);
        long bytesBack = 0;
        for (List<Number> samples : List.of(
                layout.samples(DOUBLES, 1003, 4, random),
                Collections.<Number>nCopies(300, -0.0),
                List.<Number>of(0.0, -0.0, Double.NaN))) {
            long before = target.scheduler().stats().bytesFromDevice();
            Histogram histogram = only(Flux.just(DOUBLES.toArray(samples))
                    .transform(oneBatch(target).tuning(tuning).doubles().histogram(layout.bins())));
            layout.check(tuning.toString(), histogram, samples);
            bytesBack = Math.max(bytesBack, target.scheduler().stats().bytesFromDevice() - before);
        }
        return bytesBack;
    }
}
