package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One random pipeline with one random subscriber. Every pipeline is brought down to a count of values, and checked. */
final class SoakStream {
    private final Random random;
    private final GpuOperators gpu;
    private final int arrays;
    private final int length;

    SoakStream(GpuScheduler scheduler, long seed) {
        random = new Random(seed);
        gpu = GpuOperators.on(scheduler).batching(1 << random.nextInt(11, 18), Duration.ofMillis(random.nextInt(3)));
        arrays = random.nextInt(1, 12);
        length = random.nextInt(2, 1 << random.nextInt(2, 16));
    }

    Mono<?> run() {
        Flux<double[]> source = Flux.range(0, arrays).map(index -> new double[length]);
        Duration moment = Duration.ofMillis(random.nextInt(1, 10));
        return switch (random.nextInt(6)) {
            case 0 -> counted(pipeline(source));
            case 1 ->
                counted(pipeline(source).concatMap(count -> Mono.just(count).delayElement(moment), 0));
            case 2 -> pipeline(source.repeat()).take(moment).then();
            case 3 ->
                // Stalls after its first result, and then leaves.
                pipeline(source.repeat())
                        .concatMap(count -> Mono.never(), 0)
                        .take(moment)
                        .then();
            case 4 ->
                counted(pipeline(source.concatWith(Mono.error(new ArithmeticException())))
                        .onErrorComplete(ArithmeticException.class));
            default ->
                Flux.just(new int[] {1, 2}, new int[length])
                        .transform(gpu.ints().fusedMap(x -> 7 / x))
                        .onErrorComplete(ArithmeticException.class)
                        .single();
        };
    }

    private Mono<Long> counted(Flux<Long> counts) {
        return counts.reduce(0L, Long::sum).doOnNext(total -> assertThat(total).isEqualTo((long) arrays * length));
    }

    private Flux<Long> pipeline(Flux<double[]> zeros) {
        double offset = random.nextDouble();
        double[] table = random.doubles(random.nextInt(1, 1000)).toArray();
        double expected = table[0] + offset;
        return switch (random.nextInt(4)) {
            case 0 ->
                zeros.transform(gpu.doubles().fusedMap(x -> table[(int) x] + offset))
                        .map(array -> Arrays.stream(array)
                                .filter(value -> value == expected)
                                .count());
            case 1 ->
                Workload.windows(gpu, Workload.neighbours(length), zeros)
                        .map(counts -> LongStream.of(counts).sum());
            case 2 ->
                zeros.transform(gpu.doubles().histogram(Bins.even(-offset, 1, 16), Window.time(Duration.ofMillis(2))))
                        .map(window -> window.value().total());
            default ->
                zeros.concatMapDelayError(array -> Flux.range(0, array.length), 1)
                        .transform(gpu.samples().pack(item -> item % 50, item -> item, item -> item + offset))
                        .transform(gpu.samples().histogram(Bins.exponential(3), Window.count(5000)))
                        .map(window -> window.value().byKey().values().stream()
                                .mapToLong(Histogram::total)
                                .sum());
        };
    }
}
