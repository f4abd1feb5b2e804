package io.gpuflux.samples;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.SensorJob.Alarm;
import io.gpuflux.samples.SensorJob.Findings;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Runs the {@link SensorJob} on generated frames, with gpuflux and with a plain loop, and compares them. */
final class SensorDemo {
    private static final int FRAMES = 1024;
    private static final int FEWEST_RUNS = 3;
    private static final double MILLIONS = FRAMES * SensorGrid.SENSORS / 1e6;

    /** The JIT has dozens of generated loops to compile for gpuflux, and one method for the plain loop. */
    private static final Duration WARM_UP = Duration.ofSeconds(3);

    private static final Duration MEASURED = Duration.ofMillis(500);

    /** A device may add a row up in another order. That changes the last bits, and so moves a few values to the next bin. */
    private static final double TOLERANCE = 1e-3;

    private record Timed<T>(T result, double seconds) {}

    private final SensorGrid grid = new SensorGrid();
    private final SensorJob job = new SensorJob(grid);
    private final short[][] frames = grid.frames(FRAMES);
    private final PrintWriter out;

    // The side results of the latest run. The stream's thread writes them before the run ends.
    private final List<Double> levels = new ArrayList<>();
    private @Nullable Histogram distances;

    private SensorDemo(PrintWriter out) {
        this.out = out;
    }

    static void run(PrintWriter out) {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            new SensorDemo(out).run(scheduler);
        }
    }

    private void run(GpuScheduler scheduler) {
        Flux<Alarm> alarms = Flux.fromArray(frames)
                .transform(job.fused(GpuOperators.on(scheduler), levels::add, histogram -> distances = histogram))
                .index(SensorJob::alarms)
                .flatMapIterable(ofOneFrame -> ofOneFrame);
        Supplier<List<Alarm>> fused = () -> {
            levels.clear();
            return alarms.collectList().blockOptional().orElseThrow();
        };

        DevicesCommand.print(scheduler, out);
        out.println("\nPlan:\n" + GpuOperators.explain(alarms).summary().indent(2));
        GpuOperators.warmUp(alarms).block();
        fastest(fused, WARM_UP);
        Timed<List<Alarm>> gpuflux = fastest(fused, MEASURED);
        SchedulerStats before = scheduler.stats();
        printFindings(fused.get());
        printTraffic(before, scheduler.stats());

        fastest(() -> job.loop(frames), MEASURED);
        Timed<Findings> loop = fastest(() -> job.loop(frames), MEASURED);
        requireAgreement(gpuflux.result(), loop.result());
        print("%nThroughput, in the best run after warm-up:");
        print("  gpuflux    %7.1f million values/s", MILLIONS / gpuflux.seconds());
        print("  Java loop  %7.1f million values/s  (one thread)", MILLIONS / loop.seconds());
        print(
                "  gpuflux ran at %.1fx the loop's speed. They caught the same channels, and their counts and RMS agree.",
                loop.seconds() / gpuflux.seconds());
    }

    private void printFindings(List<Alarm> alarms) {
        print("Distance of %,d sensors from their neighbours, over %,d frames:", SensorGrid.SENSORS, FRAMES);
        Chart.print(Objects.requireNonNull(distances), out);
        print("Its RMS went from %.3f in the first frame to %.3f in the last.", levels.get(0), levels.get(FRAMES - 1));
        print("%nChannels that left their baseline by more than %.0f sigma:", job.limit.get());
        alarms.forEach(alarm -> print("  frame %4d  channel %4d  z %+6.1f", alarm.frame(), alarm.sensor(), alarm.z()));
    }

    private void printTraffic(SchedulerStats before, SchedulerStats after) {
        print(
                "%nBytes that crossed, for %.1f MB of shorts (%s):",
                MILLIONS * Short.BYTES, DevicesCommand.placement(before, after));
        print("  to a device  %5.1f MB", (after.bytesToDevice() - before.bytesToDevice()) / 1e6);
        print("  back         %5.1f MB", (after.bytesFromDevice() - before.bytesFromDevice()) / 1e6);
        if (after.deviceBatches() == before.deviceBatches()) {
            print("  The JVM reads the frames in place. GPUFLUX_BACKEND=opencl sends them to a device.");
        }
    }

    private void requireAgreement(List<Alarm> alarms, Findings loop) {
        Histogram histogram = Objects.requireNonNull(distances);
        long moved = Math.abs(histogram.underflow() - loop.counts()[0])
                + Math.abs(histogram.overflow() - loop.counts()[SensorJob.BINS + 1]);
        long[] counts = histogram.counts();
        for (int bin = 0; bin < counts.length; bin++) {
            moved += Math.abs(counts[bin] - loop.counts()[bin + 1]);
        }
        require(moved <= TOLERANCE * histogram.total(), "counts");
        require(IntStream.range(0, FRAMES).allMatch(frame -> isClose(levels.get(frame), loop.levels()[frame])), "RMS");
        require(
                alarms.size() == loop.alarms().size()
                        && IntStream.range(0, alarms.size())
                                .allMatch(i ->
                                        isClose(alarms.get(i), loop.alarms().get(i))),
                "channels");
    }

    private static boolean isClose(Alarm one, Alarm other) {
        return one.frame() == other.frame() && one.sensor() == other.sensor() && isClose(one.z(), other.z());
    }

    private static boolean isClose(double one, double other) {
        return Math.abs(one - other) <= TOLERANCE * Math.abs(other);
    }

    private static void require(boolean agree, String what) {
        if (!agree) {
            throw new IllegalStateException("gpuflux and the Java loop disagree on their " + what);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // The samples do not depend on Error Prone's annotations.
    private void print(String format, Object... arguments) {
        out.println(String.format(Locale.ROOT, format, arguments));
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
