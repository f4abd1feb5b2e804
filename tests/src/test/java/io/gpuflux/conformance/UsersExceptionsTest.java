package io.gpuflux.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.Live;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A {@code throw} in a lambda ends the stream as it would in {@code map}, after the results of earlier elements. */
class UsersExceptionsTest {
    private record Order(String id, int quantity) {}

    private record Total(int count, double sum) {}

    @OnEveryTarget
    void aKernelRaisesItsFlagAndTheLambdaThrows(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            GpuOperators gpu = GpuOperators.on(scheduler).tuning(target.tuning());
            double[] failing = IntStream.range(0, 3000).asDoubleStream().toArray();

            Flux<Double> results = Flux.just(new double[] {8}, failing)
                    .transform(gpu.doubles().fusedMap(x -> x * 2))
                    .transform(gpu.doubles().fusedMapIndexed((x, i) -> {
                        if (x > 5000) {
                            throw new AssertionError(x + " at " + i);
                        }
                        return x + 1;
                    }))
                    .map(array -> array[0]);

            assertThat(signals(results)).containsExactly("17.0", "java.lang.AssertionError: 5002.0 at 2501");
            assertThat(scheduler.stats().kernelLaunches() > 0).isEqualTo(target.isOpenCl());
        }
    }

    @Test
    void itemsScansAndLiveValuesReachTheMessage() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            GpuOperators gpu = GpuOperators.on(scheduler);
            Live<Integer> limit = Live.of(1);
            Flux<Order> orders = Flux.just(new Order("a", 5), new Order("b", 50))
                    .transform(gpu.items(Order.class).filter(order -> {
                        if (order.quantity() > limit.get()) {
                            throw new IllegalArgumentException(order + " is above " + limit.get());
                        }
                        return true;
                    }));
            limit.set(10);
            Flux<double[]> totals = Flux.just(new double[] {1, 6}, new double[] {1, 7})
                    .transform(gpu.doubles().fusedScan(new Total(0, 0), UsersExceptionsTest::add, Total::sum));

            assertThat(signals(orders.map(Order::id)))
                    .containsExactly("a", "java.lang.IllegalArgumentException: Order[id=b, quantity=50] is above 10");
            assertThat(signals(totals.map(array -> array[1])))
                    .containsExactly("6.0", "java.lang.ArithmeticException: Total[count=1, sum=6.0] + 7.0");
        }
    }

    @Test
    void anErrorThatReactorWouldNotDeliverIsWrapped() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            Flux<int[]> results = Flux.just(new int[] {1})
                    .transform(GpuOperators.on(scheduler).ints().fusedMap(x -> {
                        throw new NoSuchMethodError("gone");
                    }));

            assertThat(signals(results))
                    .containsExactly(
                            "java.lang.IllegalStateException: A lambda threw java.lang.NoSuchMethodError: gone");
        }
    }

    private static Total add(Total total, double x) {
        if (total.sum() + x > 10) {
            throw new ArithmeticException(total + " + " + x);
        }
        return new Total(total.count() + 1, total.sum() + x);
    }

    private static List<String> signals(Flux<?> results) {
        return results.map(Object::toString)
                .onErrorResume(error -> Mono.just(error.toString()))
                .collectList()
                .block();
    }
}
