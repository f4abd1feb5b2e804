package io.gpuflux.bench;

import io.gpuflux.FloatOperators;
import io.gpuflux.Live;
import io.gpuflux.Selection;
import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.histogram.Bins;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import reactor.core.publisher.Flux;

/** A sensor job: calibrate, RMS, a histogram, a moving mean and variance of the change, and the channels past 5 sigma. */
final class FrameWorkloads {
    private static final int CHANNELS = 4096;
    private static final int BINS = 256;
    private static final float RANGE = 8;
    private static final float RATE = 1 / 32f;
    private static final float LIMIT = 5;

    record Baseline(float last, float mean, float variance, float z) {
        static final Baseline START = new Baseline(0, 0, 2, 0);

        Baseline next(float x) {
            float surprise = x - last - mean;
            return new Baseline(
                    x,
                    mean + RATE * surprise,
                    (1 - RATE) * (variance + RATE * surprise * surprise),
                    surprise / (float) Math.sqrt(variance));
        }
    }

    /** Noise of one unit, once it is calibrated, with a spike in one value of 20,000. */
    private static final class Sensors {
        final float[] gain = new float[CHANNELS];
        final float[] offset = new float[CHANNELS];
        final short[][] frames = new short[Data.VALUES / CHANNELS][CHANNELS];

        Sensors() {
            Random random = new Random(1);
            for (int i = 0; i < CHANNELS; i++) {
                gain[i] = random.nextFloat(0.009f, 0.011f);
                offset[i] = random.nextFloat(-5, 5);
            }
            for (short[] frame : frames) {
                for (int i = 0; i < CHANNELS; i++) {
                    double x = random.nextGaussian() + (random.nextInt(20_000) == 0 ? 12 : 0);
                    frame[i] = (short) Math.round((x - offset[i]) / gain[i]);
                }
            }
        }
    }

    /** All that a run reports, in sums that change if any of it is wrong, missing or out of order. */
    private static final class Findings {
        double levels;
        double[] counts;
        long alarms;
        double checksum;

        void alarm(int frame, int channel, float z) {
            checksum += ++alarms % 13 * (frame + channel + Math.abs(z));
        }

        double[] digest() {
            return DoubleStream.concat(DoubleStream.of(levels, alarms, checksum), Arrays.stream(counts))
                    .toArray();
        }
    }

    private FrameWorkloads() {}

    static List<Workload> all() {
        return List.of(new Workload("sensors", () -> Data.VALUES, found -> ((Findings) found).digest(), 1e-9)
                .baseline(Workload.LOOP_IN_MAP, FrameWorkloads::loop)
                .gpuflux(FrameWorkloads::fused));
    }

    private static Job fused() {
        Sensors sensors = new Sensors();
        float[] gain = sensors.gain;
        float[] offset = sensors.offset;
        Live<Float> limit = Live.of(LIMIT);
        return gpu -> {
            FloatOperators floats = gpu.floats();
            Findings[] found = {null};
            Flux<Selection<float[]>> alarms = Flux.fromArray(sensors.frames)
                    .transform(gpu.shorts().toFloats())
                    .transform(floats.fusedMapIndexed((x, i) -> x * gain[i] + offset[i]))
                    .transform(floats.tap(floats.statsOfEach(), stats -> found[0].levels += stats.rms()))
                    .transform(floats.tap(
                            floats.histogram(Bins.even(-RANGE, RANGE, BINS)),
                            histogram -> found[0].counts = Digests.counts(histogram)))
                    .transform(floats.fusedScan(Baseline.START, Baseline::next, Baseline::z))
                    .transform(floats.select((z, i) -> Math.abs(z) > limit.get()));
            return results -> {
                found[0] = new Findings();
                alarms.index()
                        .doOnNext(frame -> report(frame.getT1().intValue(), frame.getT2(), found[0]))
                        .blockLast();
                results.accept(found[0]);
            };
        };
    }

    private static void report(int frame, Selection<float[]> alarms, Findings found) {
        for (int i = 0; i < alarms.indexes().length; i++) {
            found.alarm(frame, alarms.indexes()[i], alarms.values()[i]);
        }
    }

    private static Contender loop() {
        Sensors sensors = new Sensors();
        return results -> {
            Loop loop = new Loop(sensors);
            Flux.fromArray(sensors.frames).doOnNext(loop::take).blockLast();
            loop.found.counts = Arrays.stream(loop.counts).asDoubleStream().toArray();
            results.accept(loop.found);
        };
    }

    /** One pass over each frame, with the state in arrays. It allocates nothing, and keeps no sum, minimum or maximum. */
    private static final class Loop {
        final Findings found = new Findings();

        /** Underflow, the bins, overflow and NaN. */
        final long[] counts = new long[BINS + 3];

        private final Sensors sensors;
        private final float[] last = new float[CHANNELS];
        private final float[] mean = new float[CHANNELS];
        private final float[] variance = new float[CHANNELS];
        private int time;

        Loop(Sensors sensors) {
            this.sensors = sensors;
            Arrays.fill(variance, Baseline.START.variance());
        }

        void take(short[] frame) {
            float[] gain = sensors.gain;
            float[] offset = sensors.offset;
            double squares = 0;
            for (int i = 0; i < frame.length; i++) {
                float x = frame[i] * gain[i] + offset[i];
                double wide = x;
                squares += wide * wide;
                counts[x < -RANGE ? 0 : x < RANGE ? 1 + (int) ((wide + RANGE) * (BINS / (2 * RANGE))) : BINS + 1]++;
                float surprise = x - last[i] - mean[i];
                float z = surprise / (float) Math.sqrt(variance[i]);
                last[i] = x;
                mean[i] += RATE * surprise;
                variance[i] = (1 - RATE) * (variance[i] + RATE * surprise * surprise);
                if (Math.abs(z) > LIMIT) {
                    found.alarm(time, i, z);
                }
            }
            found.levels += Math.sqrt(squares / frame.length);
            time++;
        }
    }
}
