package io.gpuflux.production;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Measure;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Does everything but {@code build()} on Reactor's non-blocking threads, and prints each call that BlockHound finds. */
final class NonBlockingApplication {
    private NonBlockingApplication() {}

    public static void main(String[] arguments) {
        // Printed and not thrown, so that no catch in the library can hide one.
        BlockHound.install(builder -> builder.allowBlockingCallsInside(Throwable.class.getName(), "printStackTrace")
                .blockingMethodCallback(method -> new Error("BLOCKED in " + method).printStackTrace()));
        for (String name : arguments) {
            GpuScheduler scheduler = GpuScheduler.builder()
                    .backend(Backend.valueOf(name))
                    .devices(device -> true)
                    .build();
            for (int time = 0; time < 2; time++) {
                nonBlocking(() -> streams(GpuOperators.on(scheduler)));
                nonBlocking(() -> streams(GpuOperators.on(scheduler).inlineSmallBatches()));
            }
            nonBlocking(() ->
                    Mono.fromRunnable(() -> GpuOperators.explain(new Workload(GpuOperators.on(scheduler), 1).windows())
                            .toString()));
            nonBlocking(scheduler::disposeGracefully);
            nonBlocking(() -> Mono.fromRunnable(scheduler::close));
            System.out.println(name + " used a device " + (scheduler.stats().kernelLaunches() > 0));
        }
        System.out.println("The control:");
        nonBlocking(() -> Mono.fromRunnable(() -> LockSupport.parkNanos(1)));
    }

    private static Mono<?> streams(GpuOperators gpu) {
        Workload workload = new Workload(gpu, 1);
        Flux<double[]> large =
                Flux.range(0, 20).map(index -> new double[1 << 17]).transform(Workload.map(gpu));
        Flux<?> keyed = Flux.interval(Duration.ofMillis(1))
                .onBackpressureDrop()
                .transform(gpu.samples().pack(tick -> tick % 3, tick -> tick, tick -> tick))
                .transform(gpu.samples().histogram(Bins.exponential(), Window.time(Duration.ofMillis(5))))
                .map(window -> window.value().byKey().toString());
        Flux<?> measured = Flux.range(0, 5000)
                .transform(gpu.items(Integer.class)
                        .byKey(i -> i % 3)
                        .measure(
                                i -> i,
                                Window.eventTime(Duration.ofSeconds(1)),
                                Measure.stats(i -> i),
                                Measure.count(i -> i > 9)))
                .map(window -> window.value().toString());
        ItemOperators<Duration> durations = gpu.items(Duration.class);
        Flux<?> scored = Flux.range(0, 5000)
                .map(Duration::ofSeconds)
                .transform(durations.filter(d -> d.toMillis() % 3 == 0))
                .transform(durations.fusedMap(Duration::toNanos, (d, nanos) -> d))
                .transform(durations.mapVectors(d -> new double[] {d.toNanos()}, Workload.map(gpu), (d, y) -> y));
        Flux<?> failing = Flux.just(new int[] {1, 0})
                .transform(gpu.ints().fusedMap(x -> 7 / x))
                .onErrorComplete(ArithmeticException.class);
        return Mono.when(workload.maps(), workload.windows(), large, keyed.take(3), measured, scored, failing)
                .then(GpuOperators.warmUp(large))
                .then(large.take(15).then());
    }

    private static void nonBlocking(Supplier<Mono<?>> task) {
        Mono.defer(task).subscribeOn(Schedulers.parallel()).block();
    }
}
