package io.gpuflux.production;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** What {@link ProcessTest} runs, on the public API alone. It prints what it sees. */
final class Application {
    private Application() {}

    public static void main(String[] arguments) throws IOException {
        switch (arguments[0]) {
            case "once" -> once();
            case "without-opencl" -> withoutOpenCl();
            case "cold-and-forgotten" -> coldAndForgotten();
            case "growing-batches" -> growingBatches();
            case "explain" -> explain();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    /** The back end comes from the environment. */
    private static void once() throws IOException {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            System.out.println("sum " + sum(scheduler, 256));
            SchedulerStats stats = scheduler.stats();
            System.out.printf(
                    "compiled %d, loaded %d, launched %d%n",
                    stats.kernelCompilations(), stats.diskCacheHits(), stats.kernelLaunches());
        }
        System.out.println("native code "
                + Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .anyMatch(line -> line.matches(".*/(libJOCL|libOpenCL|libjnidispatch|jna\\d).*")));
    }

    private static void explain() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            Flux<double[]> mapped = Flux.<double[]>never().transform(Workload.map(GpuOperators.on(scheduler)));
            System.out.println(GpuOperators.explain(mapped).summary());
        }
    }

    private static void withoutOpenCl() {
        for (int time = 0; time < 2; time++) {
            try (GpuScheduler scheduler = GpuScheduler.create()) {
                System.out.println("sum " + sum(scheduler, 256) + " in "
                        + scheduler.stats().jvmBatches() + " JVM batch, because " + scheduler.skipped());
            }
        }
        try {
            GpuScheduler.builder().backend(Backend.OPENCL).build().close();
        } catch (DeviceException refused) {
            System.out.println("refused: " + refused.getMessage());
        }
    }

    private static void coldAndForgotten() {
        GpuScheduler scheduler = GpuScheduler.create();
        // No machine does this many in the 50 us below which AUTO keeps a batch on the JVM for good.
        int large = 1 << 19;
        sum(scheduler, large);
        System.out.println("first batch on the JVM " + (scheduler.stats().jvmBatches() == 1));
        while (scheduler.stats().kernelCompilations() == 0 || scheduler.stats().deviceBatches() == 0) {
            sum(scheduler, large);
        }
        System.out.println("a later one on the device");
        try {
            System.out.println(7 / (int) scheduler.stats().deviceFailures());
        } catch (ArithmeticException expected) {
            System.out.println("division throws");
        }
        Flux.<double[]>generate(sink -> sink.next(new double[large]))
                .subscribeOn(Schedulers.parallel())
                .transform(Workload.map(GpuOperators.on(scheduler)))
                .subscribe();
    }

    /** Slow kernels overlap, each on more values than the last, while the program is saved to the disk cache. */
    private static void growingBatches() {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            int step = 1 << 14;
            GpuOperator<double[], double[]> slow = GpuOperators.on(scheduler)
                    .batching(1 << 22, Duration.ZERO)
                    .tuning(Tuning.defaults().withItemsPerWorkItem(step))
                    .doubles()
                    .fusedMap(x -> Math.tanh(Math.cbrt(x + 1)));
            Flux.range(1, 100)
                    .flatMap(i -> Flux.just(new double[step * i]).transform(slow), 4)
                    .blockLast();
            System.out.println("launched " + scheduler.stats().kernelLaunches());
        }
    }

    private static double sum(GpuScheduler scheduler, int length) {
        GpuOperators operators = GpuOperators.on(scheduler).batching(length, Duration.ZERO);
        return Arrays.stream(Flux.just(new double[length])
                        .transform(Workload.map(operators))
                        .blockLast())
                .sum();
    }
}
