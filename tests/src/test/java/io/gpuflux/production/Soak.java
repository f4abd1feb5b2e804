package io.gpuflux.production;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import javax.management.JMException;
import javax.management.ObjectName;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The program behind {@code tests/soak}. Two schedulers last for the whole run, and others come and go. */
final class Soak {
    private static final int READINGS = 30;
    private static final int STREAMS_AT_ONCE = 6;
    private static final int STREAMS_OF_A_PASSING_SCHEDULER = 40;

    /** The JIT and malloc's arenas grow for about this much work, however long the machine takes over it. */
    private static final int WARM_UP_SCHEDULERS = 40;

    /** Enough to have built nearly every kernel. */
    private static final int WARM_UP_STREAMS = 100;

    /** What is measured, and how much it may grow from the middle third of the run to the last. */
    enum Gauge {
        RESIDENT_MIB(Reading::residentMib, 24),
        LIVE_HEAP_MIB(Reading::heapMib, 8),
        THREADS(Reading::threads, 6);

        private final ToLongFunction<Reading> value;
        private final long allowance;

        Gauge(ToLongFunction<Reading> value, long allowance) {
            this.value = value;
            this.allowance = allowance;
        }

        /** Compares lowest readings, which streams in flight do not raise. */
        long growth(List<Reading> readings) {
            int third = readings.size() / 3;
            return lowest(readings.subList(2 * third, readings.size())) - lowest(readings.subList(third, 2 * third));
        }

        boolean isFlat(List<Reading> readings) {
            return growth(readings) <= allowance;
        }

        private long lowest(List<Reading> readings) {
            return readings.stream().mapToLong(value).min().orElseThrow();
        }
    }

    record Reading(long residentMib, long heapMib, long threads) {
        /** Takes the kernel's figures, which include the driver's memory and threads. */
        static Reading now() throws IOException, JMException {
            System.gc();
            // As with the heap, only what is in use counts. Untrimmed, malloc's free pages hide a leak or mimic one.
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            null,
                            null);
            long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getCollectionUsage() != null)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
            List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
            return new Reading(field(status, "VmRSS:") >> 10, heap >> 20, field(status, "Threads:"));
        }

        private static long field(List<String> status, String name) {
            return status.stream()
                    .filter(line -> line.startsWith(name))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private final Path kernels;
    private final Random random = new Random(1);
    private final AtomicLong streams = new AtomicLong();
    private final AtomicLong schedulers = new AtomicLong();
    private volatile boolean running = true;

    private Soak(Path kernels) {
        this.kernels = kernels;
    }

    public static void main(String[] arguments) throws Exception {
        Duration length = Duration.ofMinutes(Long.parseLong(arguments[0]));
        List<Reading> readings = new Soak(Path.of(arguments[1])).run(length);
        boolean flat = true;
        for (Gauge gauge : Gauge.values()) {
            System.out.printf(
                    "%s grew by %d, and may by %d: %s%n",
                    gauge, gauge.growth(readings), gauge.allowance, gauge.isFlat(readings) ? "flat" : "NOT FLAT");
            flat &= gauge.isFlat(readings);
        }
        System.exit(flat ? 0 : 1);
    }

    private List<Reading> run(Duration length) throws Exception {
        try (GpuScheduler openCl = scheduler(Backend.OPENCL);
                GpuScheduler auto = scheduler(Backend.AUTO)) {
            System.out.println("Warming up " + openCl);
            // One at a time at first, so that no stream's patience has to cover the builds of all the others.
            Flux.range(0, WARM_UP_STREAMS)
                    .concatMap(seed -> new SoakStream(openCl, seed).run().timeout(Await.PATIENCE))
                    .blockLast();
            CompletableFuture<Void> churn = Mono.when(streams(openCl), streams(auto), passingSchedulers())
                    .toFuture();
            // A subscriber may cancel just as its disposal's error is on the way, and Reactor then drops that error.
            // So it does with a source's error that comes just after a disposal has ended the stream.
            Hooks.onErrorDropped(error -> {
                if (!isDisposal(error)
                        && !(error instanceof SoakStream.SourceFailure late && late.scheduler.isDisposed())) {
                    churn.completeExceptionally(error);
                }
            });
            while (schedulers.get() < WARM_UP_SCHEDULERS && !churn.isDone()) {
                Thread.sleep(100);
            }

            System.out.println("seconds  resident MiB  live heap MiB  threads     streams  schedulers    launches");
            List<Reading> readings = new ArrayList<>();
            long start = System.nanoTime();
            while (readings.size() < READINGS && !churn.isDone()) {
                Thread.sleep(length.toMillis() / READINGS);
                Reading reading = Reading.now();
                readings.add(reading);
                System.out.printf(
                        "%7d %13d %14d %8d %11d %11d %11d%n",
                        Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                        reading.residentMib(),
                        reading.heapMib(),
                        reading.threads(),
                        streams.get(),
                        schedulers.get(),
                        openCl.stats().kernelLaunches());
            }
            running = false;
            churn.get();
            Await.until(
                    "no memory is in use",
                    () -> openCl.stats().bytesInUse() + auto.stats().bytesInUse() == 0);
            return readings;
        }
    }

    private Flux<Long> streams(GpuScheduler scheduler) {
        return Mono.fromSupplier(random::nextLong)
                .repeat(() -> running && !scheduler.isDisposed())
                .subscribeOn(Schedulers.parallel())
                .flatMap(
                        seed -> new SoakStream(scheduler, seed)
                                .run()
                                .timeout(Await.PATIENCE)
                                .onErrorComplete(error -> scheduler.isDisposed() && isDisposal(error))
                                .then(Mono.fromSupplier(streams::incrementAndGet)),
                        STREAMS_AT_ONCE);
    }

    /** Each is disposed under its live streams, which must then end by themselves. */
    private Mono<Void> passingSchedulers() {
        return Mono.usingWhen(
                        Mono.fromSupplier(() -> scheduler(random.nextInt(4) == 0 ? Backend.JVM : Backend.OPENCL))
                                .subscribeOn(Schedulers.boundedElastic()),
                        scheduler -> streams(scheduler)
                                .index()
                                .filter(ended -> ended.getT1() == STREAMS_OF_A_PASSING_SCHEDULER)
                                .flatMap(ended -> disposal(scheduler))
                                .then(),
                        scheduler -> Mono.fromRunnable(scheduler::dispose))
                .repeat(() -> running)
                .then();
    }

    private Mono<Void> disposal(GpuScheduler scheduler) {
        return schedulers.incrementAndGet() % 2 == 0
                ? scheduler.disposeGracefully().timeout(Await.PATIENCE)
                : Mono.fromRunnable(scheduler::dispose);
    }

    private static boolean isDisposal(Throwable error) {
        return error instanceof RejectedExecutionException
                && String.valueOf(error.getMessage()).startsWith("The GpuScheduler");
    }

    private GpuScheduler scheduler(Backend backend) {
        return GpuScheduler.builder()
                .backend(backend)
                .devices(device -> true)
                .memoryLimit(16 << 20)
                .kernelCache(kernels)
                .build();
    }
}
