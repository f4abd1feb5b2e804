package com.example.web;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.GpuScheduler;
import io.micrometer.context.ContextRegistry;
import java.util.Arrays;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** Counts the posted arrays, and says how the operators fused and what a thread-local held after them. */
@RestController
class Counts {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    record Frame(double... values) {}

    private final DoubleOperators gpu;

    Counts(GpuScheduler scheduler) {
        gpu = GpuOperators.on(scheduler).doubles();
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
    }

    static boolean mapSeesTheTenant() {
        return Flux.just(1)
                .publishOn(Schedulers.parallel())
                .map(one -> "acme".equals(TENANT.get()))
                .contextWrite(Context.of("tenant", "acme"))
                .blockLast();
    }

    String tenantInACombiner() {
        return Flux.just(1.0)
                .transform(gpu.mapItems(Double::doubleValue, x -> -x, (item, result) -> "" + TENANT.get()))
                .contextWrite(Context.of("tenant", "acme"))
                .blockLast();
    }

    @PostMapping("/counts")
    Mono<String> counts(@RequestBody Flux<Frame> frames) {
        Flux<Histogram> histogram = frames.map(Frame::values)
                .transform(gpu.fusedMap(x -> x * 2))
                .transform(gpu.histogram(Bins.even(0, 8, 4)));
        int segments = GpuOperators.explain(histogram).segments().size();
        return histogram
                .map(result -> "counts: " + Arrays.toString(result.counts()) + "\nsegments: " + segments + "\ntenant: "
                        + TENANT.get())
                .single()
                .contextWrite(Context.of("tenant", "acme"));
    }
}
