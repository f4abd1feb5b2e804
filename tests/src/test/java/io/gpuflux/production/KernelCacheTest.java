package io.gpuflux.production;

import static io.gpuflux.production.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.SharedSchedulers;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

@ExtendWith(Invariants.class)
class KernelCacheTest {
    @TempDir
    Path cache;

    @BeforeAll
    static void requireOpenCl() {
        SharedSchedulers.requireOpenCl();
    }

    @Test
    void seventyMapsGiveTheSameColdWarmLongerAndInANewScheduler() {
        try (GpuScheduler first = scheduler()) {
            assertThat(seventyMaps(first, 256).blockLast(PATIENCE)).hasSize(256).containsOnly(2485);
            assertThat(seventyMaps(first, 512).blockLast(PATIENCE)).hasSize(512).containsOnly(2485);
            assertThat(first.stats().kernelCompilations()).isOne();
            assertThat(first.stats().memoryCacheHits()).isOne();
        }
        try (GpuScheduler second = scheduler()) {
            GpuOperators.warmUp(seventyMaps(second, 1)).block(PATIENCE);
            assertThat(second.stats().diskCacheHits()).isOne();
            assertThat(second.stats().kernelLaunches()).isZero();

            assertThat(seventyMaps(second, 256).blockLast(PATIENCE))
                    .hasSize(256)
                    .containsOnly(2485);
            assertThat(second.stats().kernelCompilations()).isZero();
            assertThat(second.stats().kernelLaunches()).isOne();
        }
    }

    private GpuScheduler scheduler() {
        return GpuScheduler.builder().backend(Backend.OPENCL).kernelCache(cache).build();
    }

    private static Flux<int[]> seventyMaps(GpuScheduler scheduler, int length) {
        Flux<int[]> flux = Flux.just(new int[length]);
        for (int step = 1; step <= 70; step++) {
            int added = step;
            flux = flux.transform(GpuOperators.on(scheduler).ints().fusedMap(x -> x + added));
        }
        return flux;
    }
}
