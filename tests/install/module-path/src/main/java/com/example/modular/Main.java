package com.example.modular;

import com.example.modular.closed.Closed;
import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Runs on both back ends as a named module, and lists the packages that it can reach. */
public final class Main {
    private record Gain(double factor) {}

    private Main() {}

    public static void main(String[] arguments) {
        Gain gain = new Gain(2);
        for (Backend backend : List.of(Backend.JVM, Backend.OPENCL)) {
            try (GpuScheduler scheduler =
                    GpuScheduler.builder().backend(backend).noKernelCache().build()) {
                DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
                Histogram histogram = Flux.just(new double[] {0, 1, 1, 3})
                        .transform(gpu.fusedMap(x -> x * gain.factor()))
                        .transform(gpu.histogram(Bins.even(0, 8, 4)))
                        .blockLast();
                System.out.println(backend + " counts: " + Arrays.toString(histogram.counts()));
                System.out.println(backend + " launched: " + (scheduler.stats().kernelLaunches() > 0));
                System.out.println(backend + " says what to open: " + saysWhatToOpen(gpu));
            }
        }
        Stream.of(GpuOperators.class.getModule(), GpuScheduler.class.getModule())
                .flatMap(module ->
                        module.getPackages().stream().filter(name -> module.isExported(name, Main.class.getModule())))
                .sorted()
                .forEach(name -> System.out.println("exported: " + name));
    }

    private static boolean saysWhatToOpen(DoubleOperators gpu) {
        try {
            gpu.fusedMap(Closed.HALF);
            return false;
        } catch (UnsupportedLambdaException refusal) {
            return refusal.getMessage().contains("opens com.example.modular.closed to io.gpuflux;");
        }
    }
}
