package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.micrometer.context.ContextRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;
import reactor.util.context.Context;

/** Under automatic context propagation, the user's code that makes results sees what a {@code map} would. */
class ThreadLocalsTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private final GpuScheduler scheduler =
            GpuScheduler.builder().backend(Backend.JVM).build();
    private final GpuOperators gpu = GpuOperators.on(scheduler);

    @BeforeEach
    void propagate() {
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
        Hooks.enableAutomaticContextPropagation();
    }

    @AfterEach
    void restore() {
        Hooks.disableAutomaticContextPropagation();
        ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
        scheduler.close();
    }

    @Test
    void theCombinerOfMapItems() {
        expectOwnTenant(gpu.doubles().mapItems(Integer::doubleValue, x -> x * 2, (item, x) -> "" + TENANT.get()));
        expectOwnTenant(gpu.inlineSmallBatches().ints().mapItems(i -> i, x -> -x, (item, x) -> "" + TENANT.get()));
    }

    @Test
    void theConsumerOfTap() {
        List<String> seen = new CopyOnWriteArrayList<>();

        Flux.just(new int[] {1})
                .transform(gpu.ints()
                        .tap(
                                branch -> branch.transform(gpu.ints().fusedMap(x -> -x))
                                        .transform(gpu.ints().statsOfEach()),
                                each -> seen.add(TENANT.get())))
                .transform(gpu.ints().tap(gpu.ints().stats(), whole -> seen.add(TENANT.get())))
                .contextWrite(Context.of("tenant", "acme"))
                .blockLast(Await.PATIENCE);

        assertThat(seen).containsExactly("acme", "acme");
    }

    @Test
    void theCombinersOverItems() {
        ItemOperators<Integer> items = gpu.items(Integer.class);

        expectOwnTenant(items.fusedMap(item -> item * 2.0, (item, x) -> "" + TENANT.get()));
        expectOwnTenant(items.mapVectors(
                item -> new double[] {item}, gpu.doubles().fusedMap(x -> -x), (item, y) -> "" + TENANT.get()));
    }

    @Test
    void withoutTheHookNothingIsSet() {
        Hooks.disableAutomaticContextPropagation();

        assertThat(tenants(gpu.ints().mapItems(i -> i, x -> -x, (item, x) -> "" + TENANT.get()), "acme")
                        .block(Await.PATIENCE))
                .containsExactly("null");
    }

    @Test
    void aCombinersFailureStillEndsTheStream() {
        Flux.range(0, 3)
                .transform(gpu.ints().<Integer, Integer>mapItems(i -> i, x -> x - 1, (item, x) -> 1 / x))
                .as(StepVerifier::create)
                .expectNext(-1)
                .expectError(ArithmeticException.class)
                .verify(Await.PATIENCE);
    }

    /** The streams run at once, on shared threads, and each takes several turns. */
    private static void expectOwnTenant(Function<Flux<Integer>, Flux<String>> operator) {
        List<String> names = List.of("a", "b", "c", "d", "e", "f");

        assertThat(Flux.fromIterable(names)
                        .flatMapSequential(name -> tenants(operator, name))
                        .collectList()
                        .block(Await.PATIENCE))
                .isEqualTo(names.stream().map(List::of).toList());
    }

    private static Mono<List<String>> tenants(Function<Flux<Integer>, Flux<String>> operator, String tenant) {
        return Flux.range(0, 10_000)
                .transform(operator)
                .distinct()
                .collectList()
                .contextWrite(Context.of("tenant", tenant));
    }
}
