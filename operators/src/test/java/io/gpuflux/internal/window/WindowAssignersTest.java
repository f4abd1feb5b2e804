package io.gpuflux.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Breakdown;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Results;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Grouped;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.internal.stream.PendingResults;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Cells;
import io.gpuflux.scheduler.internal.plan.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which window each sample goes to. A window here holds the samples' numbers, in order, and no thread takes part. */
class WindowAssignersTest {
    private static final Duration TEN = Duration.ofMillis(10);

    private static final Aggregation<List<Integer>> NUMBERS = new Aggregation<>() {
        @Override
        public Pane<List<Integer>> open() {
            List<Integer> numbers = new ArrayList<>();
            return new Pane<>() {
                @Override
                public void add(Span span, int from, int to) {
                    IntStream.range(from, to).forEach(numbers::add);
                }

                @Override
                public boolean isEmpty() {
                    return numbers.isEmpty();
                }

                @Override
                public Footprint footprint() {
                    return new Footprint(1, numbers.size());
                }

                @Override
                public Resumable<List<Integer>> close() {
                    return Resumable.of(List.copyOf(numbers));
                }
            };
        }

        @Override
        public Breakdown<List<Integer>, ?, ?> breakdown() {
            return Breakdown.withoutKeys(
                    (earlier, later) ->
                            Stream.concat(earlier.stream(), later.stream()).toList(),
                    List::size);
        }
    };

    @Test
    void countWindowsCutASpanAndSayWhenTheirSamplesArrived() {
        assertThat(windows(Window.count(2), 1, 2, 3, 5, 8)).containsExactly("1-2 [0, 1]", "3-5 [2, 3]", "8-8 [4]");
    }

    @Test
    void runningTotalsHoldAllSinceTheStart() {
        assertThat(windows(Window.count(2).cumulative(), 1, 2, 3)).containsExactly("1-2 [0, 1]", "1-3 [0, 1, 2]");
    }

    @Test
    void aTimeWindowClosesAtTheTickAfterIt() {
        WindowAssigner<Windowed<List<Integer>>> assigner = ((WindowRule) Window.time(TEN)).open(NUMBERS);
        assigner.count(span(12, 19), 0, 2);
        assigner.tick(19, 0);
        assertThat(assigner.poll()).isNull();

        assigner.tick(20, 1);

        assertThat(text(Results.of(assigner.poll()))).isEqualTo("10-20 [0, 1]");
    }

    @Test
    void theWatermarkLagsByTheLatenessAndWhatItHasPassedIsLate() {
        assertThat(windows(Window.eventTime(TEN).lateness(Duration.ofMillis(5)), 3, 14, 8, 15, 9))
                .containsExactly("0-10 [0, 2]", "10-20 [1, 3], 1 late");
    }

    @Test
    void slidingWindowsOverlapAndSkipGaps() {
        assertThat(windows(Window.eventTime(TEN.multipliedBy(2), TEN), 1, 11, 55))
                .containsExactly("-10-10 [0]", "0-20 [0, 1]", "10-30 [1]", "40-60 [2]", "50-70 [2]");
    }

    private static List<String> windows(Object window, long... times) {
        WindowAssigner<Windowed<List<Integer>>> assigner = ((WindowRule) window).open(NUMBERS);
        Span span = span(times);
        List<String> windows = new ArrayList<>();
        for (int counted = 0; counted < times.length; ) {
            counted = assigner.count(span, counted, times.length);
            drain(assigner, windows);
        }
        assigner.finish(false);
        drain(assigner, windows);
        return windows;
    }

    private static void drain(WindowAssigner<Windowed<List<Integer>>> assigner, List<String> windows) {
        for (var next = assigner.poll(); next != null; next = assigner.poll()) {
            windows.add(text(Results.of(next)));
        }
    }

    private static Span span(long... times) {
        PendingResult input = PendingResults.arrivingAtTheirTimes(times);
        Batch batch = Batch.ofItems(List.of(), Captures.NONE, times.length, false);
        int[] rows = IntStream.range(0, times.length).toArray();
        Grouped each = new Grouped(Cells.of(times.length, rows), input.labels(0), rows, null, times.length, null);
        return new Span(input.arrivals(), batch, new Result.Outputs(List.of()), 0, times.length, each, null);
    }

    private static String text(Windowed<List<Integer>> window) {
        return window.start().toEpochMilli() + "-" + window.end().toEpochMilli() + " " + window.value()
                + (window.late() > 0 ? ", " + window.late() + " late" : "");
    }
}
