package io.gpuflux.samples.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.samples.Machine;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class BoardTest {
    private static final Bins BINS = Bins.exponential(ServeCommand.DEFAULT_SCALE);
    private static final EventWindow SECOND = Window.eventTime(Duration.ofSeconds(1));

    private final StagedService service = new StagedService(10);

    @AfterEach
    void close() {
        service.close();
    }

    @Test
    void aPeakLastsTwoMinutesAndThenGivesWayToTheNextHighest() {
        for (int second = 0; second < Board.SECONDS; second++) {
            service.add(second, "api", second == 0 ? 900 : second == 50 ? 70 : 5);
        }
        Board.Key key = service.count().keys().get(0);
        assertThat(key.peak()).isEqualTo(new Board.Peak(0, 900));
        assertThat(key.recent()).isEqualTo(10);
        assertThat(key.total()).isEqualTo(Board.SECONDS);

        service.add(Board.SECONDS, "api", 5);
        assertThat(service.count().keys().get(0).peak()).isEqualTo(new Board.Peak(50, 70));
    }

    @Test
    void wildlySpreadValuesFillFewCellsAndThoseNearTheMedianStayExact() {
        // One value in each of 8,000 cells, and the median's in cell 1,200.
        service.add(
                0,
                "api",
                IntStream.concat(
                                IntStream.range(-4000, 4000),
                                IntStream.generate(() -> 1200).limit(9000))
                        .mapToDouble(cell -> Math.pow(2, (cell + 0.5) / 4))
                        .toArray());

        Map<Integer, Long> expected = new HashMap<>();
        IntStream.rangeClosed(1100, 1300).forEach(cell -> expected.put(cell, 1L));
        expected.putAll(Map.of(-4000, 5100L, 1200, 9001L, 3999, 2699L));
        assertThat(service.count().seconds().get(0).cells()).isEqualTo(expected);
    }

    @Test
    void aSilentKeyKeepsItsSummaryAndNoHistogram() throws Exception {
        Board board = new Board(BINS);
        WeakReference<Histogram> silent = add(board, 0, "silent");
        add(board, 10, "busy");

        Machine.await(
                () -> {
                    System.gc();
                    return silent.refersTo(null);
                },
                gone -> gone);
        assertThat(board.view().keys()).extracting(Board.Key::recent).containsExactly(1L, 1L);
    }

    @Test
    void tooManySeriesAreExplainedInTheServicesOwnFlags() {
        Samples<String> two = Samples.of(new String[] {"a", "b"}, new long[2], new double[2]);
        Throwable failure = catchThrowable(() -> count(two, SECOND.maxSeries(1)));
        assertThat(ServeCommand.explain(failure)).contains("-Xmx", "--max-keys").doesNotContain("maxSeries");
    }

    @Test
    void valuesThatAreNotFiniteMakeNoPeakButInfinitiesAreOnTheMap() {
        service.add(0, "api", Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);

        Board.View view = service.count();

        assertThat(view.keys().get(0).peak()).isNull();
        assertThat(view.seconds().get(0).cells()).isEqualTo(Map.of(4096, 1L));
        assertThat(view.seconds().get(0).notPositive()).isOne();
    }

    private static WeakReference<Histogram> add(Board board, long second, String key) {
        Samples<String> one = Samples.of(new String[] {key}, new long[] {1000 * second}, new double[] {1});
        Windowed<KeyedHistograms<String>> window = count(one, SECOND);
        board.add(window);
        return new WeakReference<>(window.value().byKey().get(key));
    }

    private static Windowed<KeyedHistograms<String>> count(Samples<String> samples, EventWindow window) {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            return Flux.just(samples)
                    .transform(GpuOperators.on(scheduler).samples().histogram(BINS, window))
                    .blockLast();
        }
    }
}
