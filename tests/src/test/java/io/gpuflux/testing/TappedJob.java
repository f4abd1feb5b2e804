package io.gpuflux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.Selection;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Stats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * One fused run with taps of every kind around a scan, which ends in {@code select}, beside plain loops. The seed chooses
 * the frames, windows, threshold, batching and demand, and not the code, so one build serves all. The values are whole,
 * so every order of sums gives the same bits.
 */
public final class TappedJob {
    private static final int BINS = 16;

    private final Random random;
    private final List<short[]> frames;
    private final long window;
    private final long survivorsWindow;
    private final double threshold;

    public record Change(double last, double by) {}

    public TappedJob(long seed, int longest) {
        random = new Random(seed);
        int length = random.nextInt(1, longest + 1);
        frames = Stream.generate(() -> frame(length))
                .limit(random.nextInt(1, 14))
                .toList();
        window = random.nextBoolean() ? random.nextInt(8192, 9000) : random.nextInt(length / 4 + 1, 3 * length + 1);
        survivorsWindow = random.nextInt(length / 8 + 1, 2 * length + 1);
        threshold = random.nextInt(-1, BINS);
    }

    public void verify(GpuOperators operators) {
        int length = frames.get(0).length;
        int batch = new int[] {length / 3 + 1, length, 4 * length + 1, 1 << 20}[random.nextInt(4)];
        GpuOperators all = operators.batching(batch, random.nextBoolean() ? Duration.ZERO : Duration.ofDays(1));
        DoubleOperators gpu = all.doubles();
        Bins bins = Bins.even(0, BINS, BINS);
        double limit = threshold;
        List<String> each = new ArrayList<>();
        List<String> windows = new ArrayList<>();
        List<String> survivors = new ArrayList<>();
        List<String> whole = new ArrayList<>();

        Flux<Selection<double[]>> job = Flux.fromIterable(frames)
                .transform(all.shorts().toDoubles())
                .transform(gpu.tap(gpu.statsOfEach(), stats -> each.add(text(stats))))
                .transform(gpu.tap(gpu.stats(Window.count(window)), stats -> windows.add(text(stats.value()))))
                .transform(gpu.fusedScan(new Change(0, 0), (s, x) -> new Change(x, Math.abs(x - s.last)), Change::by))
                .transform(gpu.tap(
                        gpu.filter(x -> x > limit)
                                .andThen(gpu.fusedMap(x -> BINS - 1 - x))
                                .andThen(gpu.histogram(bins, Window.count(survivorsWindow))),
                        counted -> survivors.add(text(counted.value()))))
                .transform(gpu.tap(gpu.histogram(bins), counted -> whole.add(text(counted))))
                .transform(gpu.select((x, i) -> x > limit && i % 3 > 0));
        assertThat(GpuOperators.explain(job).segments()).hasSize(1);
        List<Selection<double[]>> selections =
                job.limitRate(random.nextInt(1, 5)).collectList().block(Duration.ofSeconds(90));

        List<double[]> values = frames.stream()
                .map(frame ->
                        IntStream.range(0, length).mapToDouble(i -> frame[i]).toArray())
                .toList();
        List<double[]> changes = IntStream.range(0, values.size())
                .mapToObj(t -> IntStream.range(0, length)
                        .mapToDouble(i -> Math.abs(values.get(t)[i] - (t == 0 ? 0 : values.get(t - 1)[i])))
                        .toArray())
                .toList();
        double[] kept = Arrays.stream(joined(changes))
                .filter(x -> x > limit)
                .map(x -> BINS - 1 - x)
                .toArray();
        assertThat(selections).isEqualTo(changes.stream().map(this::selection).toList());
        assertThat(each).isEqualTo(values.stream().map(TappedJob::stats).toList());
        assertThat(windows)
                .isEqualTo(cut(joined(values), window).map(TappedJob::stats).toList());
        assertThat(survivors)
                .isEqualTo(cut(kept, survivorsWindow).map(TappedJob::counts).toList());
        assertThat(whole).containsExactly(counts(joined(changes)));
    }

    private short[] frame(int length) {
        short[] frame = new short[length];
        for (int i = 0; i < length; i++) {
            frame[i] = (short) random.nextInt(BINS);
        }
        return frame;
    }

    private Selection<double[]> selection(double[] frame) {
        int[] indexes = IntStream.range(0, frame.length)
                .filter(i -> frame[i] > threshold && i % 3 > 0)
                .toArray();
        return new Selection<>(
                indexes, Arrays.stream(indexes).mapToDouble(i -> frame[i]).toArray());
    }

    private static double[] joined(List<double[]> arrays) {
        return arrays.stream().flatMapToDouble(Arrays::stream).toArray();
    }

    private static Stream<double[]> cut(double[] all, long size) {
        return IntStream.iterate(0, from -> from < all.length, from -> (int) (from + size))
                .mapToObj(from -> Arrays.copyOfRange(all, from, (int) Math.min(all.length, from + size)));
    }

    private static String text(Stats stats) {
        return stats.count() + " " + stats.sum() + " " + stats.min() + " " + stats.max();
    }

    private static String stats(double[] values) {
        var plain = Arrays.stream(values).summaryStatistics();
        return plain.getCount() + " " + plain.getSum() + " " + plain.getMin() + " " + plain.getMax();
    }

    private static String text(Histogram histogram) {
        return Arrays.toString(histogram.counts());
    }

    private static String counts(double[] values) {
        long[] counts = new long[BINS];
        Arrays.stream(values).forEach(value -> counts[(int) value]++);
        return Arrays.toString(counts);
    }
}
