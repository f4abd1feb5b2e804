package io.gpuflux.samples;

import io.gpuflux.FloatOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.Live;
import io.gpuflux.Selection;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * Calibrates each frame, takes each sensor's distance from its neighbours, watches those distances, follows a baseline
 * for each sensor, and says which sensors left theirs: once with gpuflux, and once as a plain loop.
 */
final class SensorJob {
    static final int BINS = 16;
    static final float RANGE = 2;

    /** A moving mean and variance of a sensor's change from frame to frame, and how far the last change was from them. */
    record Baseline(float last, float mean, float variance, float z) {
        static final Baseline START = new Baseline(0, 0, 1, 0);
        static final float RATE = 1 / 32f;

        Baseline next(float x) {
            float surprise = x - last - mean;
            return new Baseline(
                    x,
                    mean + RATE * surprise,
                    (1 - RATE) * (variance + RATE * surprise * surprise),
                    surprise / (float) Math.sqrt(variance));
        }
    }

    record Alarm(long frame, int sensor, float z) {}

    /** What the loop finds: also each frame's RMS, and the counts below the bins, in each, and above them. */
    @SuppressWarnings("ArrayRecordComponent")
    record Findings(List<Alarm> alarms, double[] levels, long[] counts) {}

    /** The z-score past which a sensor is reported. It may be set while the job runs. */
    final Live<Float> limit = Live.of(8f);

    private final SensorGrid grid;

    SensorJob(SensorGrid grid) {
        this.grid = grid;
    }

    /** Returns the job as one fused run. The consumers get each frame's RMS, and at the end a histogram. */
    Function<Flux<short[]>, Flux<Selection<float[]>>> fused(
            GpuOperators gpu, DoubleConsumer levels, Consumer<Histogram> distances) {
        FloatOperators floats = gpu.floats();
        float[] gain = grid.gain;
        float[] offset = grid.offset;
        return frames -> frames.transform(gpu.shorts().toFloats())
                .transform(floats.fusedMapIndexed((x, i) -> x * gain[i] + offset[i]))
                .transform(floats.spmv(grid.matrix()))
                .transform(floats.tap(floats.statsOfEach(), stats -> levels.accept(stats.rms())))
                .transform(floats.tap(floats.histogram(Bins.even(-RANGE, RANGE, BINS)), distances))
                .transform(floats.fusedScan(Baseline.START, Baseline::next, Baseline::z))
                .transform(floats.select((z, i) -> Math.abs(z) > limit.get()));
    }

    static List<Alarm> alarms(long frame, Selection<float[]> selection) {
        List<Alarm> alarms = new ArrayList<>();
        for (int i = 0; i < selection.indexes().length; i++) {
            alarms.add(new Alarm(frame, selection.indexes()[i], selection.values()[i]));
        }
        return alarms;
    }

    /** Does the same on one thread, with the state in arrays so that nothing is allocated. */
    Findings loop(short[][] frames) {
        Findings found = new Findings(new ArrayList<>(), new double[frames.length], new long[BINS + 2]);
        float[] calibrated = new float[SensorGrid.SENSORS];
        float[] last = new float[calibrated.length];
        float[] mean = new float[calibrated.length];
        float[] variance = new float[calibrated.length];
        Arrays.fill(variance, Baseline.START.variance);
        for (int time = 0; time < frames.length; time++) {
            for (int i = 0; i < calibrated.length; i++) {
                calibrated[i] = frames[time][i] * grid.gain[i] + grid.offset[i];
            }
            float threshold = limit.get();
            double squares = 0;
            for (int i = 0; i < calibrated.length; i++) {
                float x = grid.residual(calibrated, i);
                squares += (double) x * x;
                found.counts[
                        x < -RANGE
                                ? 0
                                : x < RANGE ? 1 + (int) ((x + (double) RANGE) * (BINS / (2 * RANGE))) : BINS + 1]++;
                Baseline next = new Baseline(last[i], mean[i], variance[i], 0).next(x);
                last[i] = next.last;
                mean[i] = next.mean;
                variance[i] = next.variance;
                if (Math.abs(next.z) > threshold) {
                    found.alarms.add(new Alarm(time, i, next.z));
                }
            }
            found.levels[time] = Math.sqrt(squares / calibrated.length);
        }
        return found;
    }
}
