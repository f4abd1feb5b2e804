package io.gpuflux.conformance.items;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Measure;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Items whose arrays make a batch larger than a device may take, which shows only once they have been read. */
@ExtendWith(Invariants.class)
class LargeItemsTest {
    private static final int LIMIT = 1 << 18;

    private record Trace(int number, double[] points) {
        double picked() {
            return points == null || points.length == 0 ? -1 : points[number % points.length];
        }
    }

    private final GpuScheduler scheduler =
            Target.GPU_SHAPE.builder().memoryLimit(LIMIT).build();
    private final ItemOperators<Trace> gpu =
            GpuOperators.on(scheduler).batching(500, ofDays(1)).items(Trace.class);
    private final List<Trace> traces = traces();

    @AfterEach
    void close() {
        scheduler.close();
    }

    @Test
    void theyRunOnTheDeviceInPartsAndOnlyOneThatCannotFitAloneFails() {
        Flux<Trace> kept = Flux.fromIterable(traces)
                .concatWithValues(new Trace(0, new double[LIMIT]))
                .transform(gpu.filter(trace -> trace.picked() > 0.5));

        StepVerifier.create(kept)
                .expectNextSequence(
                        traces.stream().filter(trace -> trace.picked() > 0.5).toList())
                .verifyErrorSatisfies(error ->
                        assertThat(error).isInstanceOf(DeviceException.class).hasMessageContaining("memory limit"));
        assertThat(scheduler.stats().deviceBatches()).isPositive();
    }

    @Test
    void theirPartsAreCountedByKey() {
        Measure<Trace, Long> high = Measure.count(trace -> trace.picked() > 0.5);

        long counted = Flux.fromIterable(traces)
                .transform(gpu.byKey(trace -> trace.number() % 3).measure(Window.count(traces.size()), high))
                .single()
                .block()
                .value()
                .byKey()
                .get(1)
                .get(high);

        assertThat(counted)
                .isEqualTo(traces.stream()
                        .filter(trace -> trace.number() % 3 == 1 && trace.picked() > 0.5)
                        .count());
        assertThat(scheduler.stats().deviceBatches()).isEqualTo(2);
    }

    /** Their arrays are null, empty, shared or their own. */
    private static List<Trace> traces() {
        Random random = new Random(1);
        double[] shared = random.doubles(300).toArray();
        return IntStream.range(0, 1000)
                .mapToObj(number -> new Trace(
                        number,
                        switch (random.nextInt(6)) {
                            case 0 -> null;
                            case 1 -> new double[0];
                            case 2 -> shared;
                            default -> random.doubles(random.nextInt(1000)).toArray();
                        }))
                .toList();
    }
}
