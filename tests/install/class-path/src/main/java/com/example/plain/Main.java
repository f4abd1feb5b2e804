package com.example.plain;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.util.Arrays;
import java.util.List;
import reactor.core.publisher.Flux;

/** Runs on both back ends with none of the optional dependencies. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        for (Backend backend : List.of(Backend.JVM, Backend.OPENCL)) {
            try (GpuScheduler scheduler =
                    GpuScheduler.builder().backend(backend).noKernelCache().build()) {
                DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
                Histogram histogram = Flux.just(new double[] {0, 1, 1, 3})
                        .transform(gpu.fusedMap(x -> x * 2))
                        .transform(gpu.histogram(Bins.even(0, 8, 4)))
                        .blockLast();
                System.out.println(backend + " counts: " + Arrays.toString(histogram.counts()));
                System.out.println(backend + " launched: " + (scheduler.stats().kernelLaunches() > 0));
            }
        }
    }
}
