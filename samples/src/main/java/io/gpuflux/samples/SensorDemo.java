package io.gpuflux.samples;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;

/** Scores each sensor by how far it is from its neighbours, with gpuflux and with a plain loop. */
final class SensorDemo {
    private static final int FRAMES = 1024;
    private static final int BINS = 20;
    private static final int FEWEST_RUNS = 3;
    private static final double HIGHEST_SCORE = 10;
    private static final Duration WARM_UP = Duration.ofMillis(700);
    private static final Duration MEASURED = Duration.ofMillis(500);

    private record Timed<T>(T result, double seconds) {}

    private SensorDemo() {}

    static void run(PrintWriter out) {
        SensorGrid grid = new SensorGrid();
        double[][] frames = SensorGrid.frames(FRAMES);
        double sigma = SensorGrid.NOISE;

        try (GpuScheduler scheduler = GpuScheduler.create()) {
            DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
            Flux<Histogram> scores = Flux.fromArray(frames)
                    .transform(gpu.spmv(grid.matrix()))
                    .transform(gpu.fusedMap(residual -> Math.abs(residual) / sigma))
                    .transform(gpu.histogram(Bins.even(0, HIGHEST_SCORE, BINS)));

            DevicesCommand.print(scheduler, out);
            out.println("\nPlan:\n" + GpuOperators.explain(scores).summary().indent(2));

            GpuOperators.warmUp(scores).block();
            Supplier<Histogram> fused = () -> scores.single().blockOptional().orElseThrow();
            fastest(fused, WARM_UP);
            SchedulerStats before = scheduler.stats();
            Timed<Histogram> gpuflux = fastest(fused, MEASURED);
            String placement = DevicesCommand.placement(before, scheduler.stats());
            fastest(() -> plainLoop(grid, frames, sigma), WARM_UP);
            Timed<long[]> loop = fastest(() -> plainLoop(grid, frames, sigma), MEASURED);

            out.printf(
                    Locale.ROOT,
                    "Distance of %,d sensors from their neighbours, in standard deviations, over %,d frames:%n",
                    SensorGrid.SENSORS,
                    FRAMES);
            Chart.print(gpuflux.result(), out);
            double millions = FRAMES * SensorGrid.SENSORS / 1e6;
            out.println("\nThroughput, in the best run after warm-up:");
            out.printf(
                    Locale.ROOT,
                    "  gpuflux    %7.1f million values/s  (%s)%n",
                    millions / gpuflux.seconds(),
                    placement);
            out.printf(Locale.ROOT, "  Java loop  %7.1f million values/s  (one thread)%n", millions / loop.seconds());
            out.printf(
                    Locale.ROOT,
                    "  gpuflux ran at %.1fx the loop's speed, and %s.%n",
                    loop.seconds() / gpuflux.seconds(),
                    agreement(gpuflux.result(), loop.result()));
        }
    }

    /** Returns the count of each bin, and then the overflow. */
    private static long[] plainLoop(SensorGrid grid, double[][] frames, double sigma) {
        long[] counts = new long[BINS + 1];
        for (double[] frame : frames) {
            for (int sensor = 0; sensor < frame.length; sensor++) {
                double score = Math.abs(grid.residual(frame, sensor)) / sigma;
                counts[Math.min((int) (score * (BINS / HIGHEST_SCORE)), BINS)]++;
            }
        }
        return counts;
    }

    private static String agreement(Histogram histogram, long[] expected) {
        long[] counts = histogram.counts();
        long difference = Math.abs(histogram.overflow() - expected[BINS]);
        for (int bin = 0; bin < BINS; bin++) {
            difference += Math.abs(counts[bin] - expected[bin]);
        }
        // A device may add a row up in another order, which can move a score that lies on an edge.
        if (difference > 2) {
            throw new IllegalStateException("gpuflux and the Java loop disagree: their counts differ by " + difference);
        }
        return difference == 0 ? "their counts are identical" : "their counts agree but for one score on an edge";
    }

    private static <T> Timed<T> fastest(Supplier<T> work, Duration duration) {
        long end = System.nanoTime() + duration.toNanos();
        Timed<T> best = time(work);
        for (int runs = 1; runs < FEWEST_RUNS || System.nanoTime() - end < 0; runs++) {
            Timed<T> run = time(work);
            best = run.seconds() < best.seconds() ? run : best;
        }
        return best;
    }

    private static <T> Timed<T> time(Supplier<T> work) {
        long start = System.nanoTime();
        T result = work.get();
        return new Timed<>(result, (System.nanoTime() - start) / 1e9);
    }
}
