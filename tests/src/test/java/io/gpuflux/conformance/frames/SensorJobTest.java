package io.gpuflux.conformance.frames;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.FloatOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.Live;
import io.gpuflux.Selection;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import reactor.core.publisher.Flux;

/** A whole sensor job stays on the device. */
class SensorJobTest {
    private static final int CHANNELS = 4096;
    private static final int FRAMES = 512;

    record Baseline(float last, float mean, float variance, float z) {
        static final Baseline START = new Baseline(0, 0, 2, 0);

        Baseline next(float x) {
            float surprise = x - last - mean;
            return new Baseline(
                    x,
                    mean + surprise / 32,
                    (variance + surprise * surprise / 32) * 31 / 32,
                    surprise / (float) Math.sqrt(variance));
        }
    }

    @OnEveryOpenClTarget
    void eachShortCrossesOnceAndLittleComesBack(Target target) {
        Random random = new Random(1);
        float[] gain = new float[CHANNELS];
        Arrays.fill(gain, 0.01f);
        short[][] frames = new short[FRAMES][CHANNELS];
        Baseline[] baselines = new Baseline[CHANNELS];
        Arrays.fill(baselines, Baseline.START);
        List<String> expected = new ArrayList<>();
        for (short[] frame : frames) {
            List<Integer> caught = new ArrayList<>();
            for (int i = 0; i < CHANNELS; i++) {
                frame[i] = (short) (100 * random.nextGaussian() + (random.nextInt(5000) == 0 ? 2000 : 0));
                baselines[i] = baselines[i].next(frame[i] * gain[i]);
                if (Math.abs(baselines[i].z) > 5) {
                    caught.add(i);
                }
            }
            expected.add(caught.toString());
        }
        GpuOperators gpu = target.operators();
        FloatOperators floats = gpu.floats();
        Live<Float> limit = Live.of(5f);
        List<Double> levels = new ArrayList<>();
        List<Histogram> histograms = new ArrayList<>();
        Flux<Selection<float[]>> alarms = Flux.fromArray(frames)
                .transform(gpu.shorts().toFloats())
                .transform(floats.fusedMapIndexed((x, i) -> x * gain[i]))
                .transform(floats.tap(floats.statsOfEach(), stats -> levels.add(stats.rms())))
                .transform(floats.tap(floats.histogram(Bins.even(-8, 8, 256)), histograms::add))
                .transform(floats.fusedScan(Baseline.START, Baseline::next, Baseline::z))
                .transform(floats.select((z, i) -> Math.abs(z) > limit.get()));
        SchedulerStats before = target.scheduler().stats();

        List<String> caught = alarms.map(frame -> Arrays.toString(frame.indexes()))
                .collectList()
                .block();

        SchedulerStats after = target.scheduler().stats();
        assertThat(GpuOperators.explain(alarms).segments()).hasSize(1);
        assertThat(caught).isEqualTo(expected).anyMatch(frame -> !frame.equals("[]"));
        assertThat(levels).hasSize(FRAMES).allMatch(rms -> rms > 0.9 && rms < 1.5);
        assertThat(histograms).singleElement().extracting(Histogram::total).isEqualTo((long) FRAMES * CHANNELS);
        long shorts = (long) FRAMES * CHANNELS * Short.BYTES;
        long table = CHANNELS * Float.BYTES;
        // No step reads z, so three fields cross. A few scalars and the frames' bounds come with them.
        long withEachBatch = 3 * table + 4096;
        long sent = after.bytesToDevice() - before.bytesToDevice();
        assertThat(sent)
                .isBetween(shorts, shorts + table + (after.deviceBatches() - before.deviceBatches()) * withEachBatch);
        assertThat(after.bytesFromDevice() - before.bytesFromDevice()).isLessThan(shorts / 4);
    }
}
