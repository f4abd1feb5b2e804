package io.gpuflux.bench;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.bench.OnGpuflux.Setting;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** The measurements that are not throughput. Each runs in a new JVM, which prints a line for each figure. */
public final class Probes {
    static final List<String> NAMES = List.of("first-result", "assembly", "latency", "memory");

    static final List<Setting> SETTINGS = List.of(OnGpuflux.PLAIN, OnGpuflux.WITH_OPENCL, OnGpuflux.ONLY_OPENCL);

    /** @param most the target, or NaN for none */
    record Figure(String name, String label, double value, double most) {}

    private static final int SLOW_ITEMS = 4000;
    private static final int ARRAYS_IN_A_STREAM = 2048;
    private static final int WARM_UP_STREAMS = 16;
    private static final int WARM_UP_SECONDS = 10;
    private static final long SLOW_GAP_NANOS = 2_000_000;
    private static final Duration MAX_DELAY = Duration.ofMillis(1);

    private Probes() {}

    static List<Figure> run(String probe, Setting setting, Launcher launcher) throws IOException, InterruptedException {
        List<Figure> figures = new ArrayList<>();
        Path caches = Files.createTempDirectory("gpuflux-bench");
        try {
            boolean twice = probe.equals("first-result");
            for (String state : twice ? List.of(", with no kernel cached", ", with the disk cache") : List.of("")) {
                for (String line :
                        fork(probe, setting, launcher, caches).lines().toList()) {
                    String[] parts = line.split("\t");
                    if (parts.length == 3) {
                        figures.add(new Figure(
                                parts[0] + state,
                                setting.label(),
                                Double.parseDouble(parts[1]),
                                Double.parseDouble(parts[2])));
                    } else {
                        System.err.println(line);
                    }
                }
            }
        } finally {
            try (Stream<Path> files = Files.walk(caches)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
        return figures;
    }

    private static String fork(String probe, Setting setting, Launcher launcher, Path caches)
            throws IOException, InterruptedException {
        ProcessBuilder builder = launcher.java(
                setting.setUp(),
                List.of("-Xmx256m"),
                Probes.class,
                probe,
                setting.backend().name(),
                caches.resolve("gpuflux").toString());
        // The drivers' own caches would hide a cold build.
        builder.environment().put("POCL_CACHE_DIR", caches.resolve("pocl").toString());
        builder.environment().put("CUDA_CACHE_PATH", caches.resolve("cuda").toString());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("see " + Launcher.LOG);
        }
        return output;
    }

    public static void main(String[] arguments) {
        List<double[]> arrays = Data.arrays(1 << 20, Data.ARRAY_LENGTH);
        long start = System.nanoTime();
        try (GpuScheduler scheduler = GpuScheduler.builder()
                .backend(Backend.valueOf(arguments[1]))
                .kernelCache(Path.of(arguments[2]))
                .build()) {
            switch (arguments[0]) {
                case "first-result" -> firstResult(scheduler, arrays, start);
                case "assembly" -> assembly(scheduler);
                case "latency" -> latency(scheduler);
                default -> memory(scheduler, arrays);
            }
        }
    }

    private static void firstResult(GpuScheduler scheduler, List<double[]> arrays, long start) {
        GpuOperators gpu = GpuOperators.on(scheduler);
        StreamWorkloads.SCORE.apply(Flux.fromIterable(arrays), gpu).blockFirst();
        print("ms from making the scheduler to the first result", (System.nanoTime() - start) / 1e6);
        GpuOperators.warmUp(StreamWorkloads.SCORE.apply(Flux.empty(), gpu)).block();
        long[] nanos = new long[500];
        for (int i = 0; i < nanos.length; i++) {
            long subscribed = System.nanoTime();
            StreamWorkloads.SCORE.apply(Flux.just(arrays.get(0)), gpu).blockFirst();
            nanos[i] = System.nanoTime() - subscribed;
        }
        print("ms for one array through a later pipeline, median", percentileMillis(nanos, 0.5));
    }

    /** As a request handler would: a lambda seen before, with a new captured value. */
    private static void assembly(GpuScheduler scheduler) {
        DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
        long[] nanos = new long[100_000];
        for (int i = 0; i < nanos.length; i++) {
            double limit = i;
            long start = System.nanoTime();
            Flux.<double[]>empty().transform(gpu.fusedMap(x -> Math.min(Data.score(x), limit)));
            nanos[i] = System.nanoTime() - start;
        }
        print("us to make and apply an operator, median", 1000 * percentileMillis(nanos, 0.5));
    }

    /**
     * Items come further apart than maxDelay, so each waits all of it. They take turns with items that only wait as long
     * on Reactor's timer, which shows what the host adds by itself.
     */
    private static void latency(GpuScheduler scheduler) {
        DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
        Sinks.Many<Long> mapped = Sinks.many().unicast().onBackpressureBuffer();
        Sinks.Many<Long> timed = Sinks.many().unicast().onBackpressureBuffer();
        GpuOperator<Long, Long> score =
                gpu.mapItems(time -> 20, Data::score, (time, value) -> System.nanoTime() - time);
        Flux<Long> delays = mapped.asFlux().transform(score);
        GpuOperators.warmUp(delays).block();
        // Many slow streams at once, so that the JIT has finished with this path, and leaves the cores free.
        Flux.range(0, WARM_UP_STREAMS)
                .flatMap(stream -> Flux.interval(Duration.ofNanos(SLOW_GAP_NANOS))
                        .onBackpressureDrop()
                        .take(Duration.ofSeconds(WARM_UP_SECONDS))
                        .transform(score))
                .blockLast();
        var ours = delays.skip(SLOW_ITEMS / 4).collectList().toFuture();
        var bare = timed.asFlux()
                .flatMap(time -> Mono.delay(MAX_DELAY).map(tick -> System.nanoTime() - time))
                .skip(SLOW_ITEMS / 4)
                .collectList()
                .toFuture();
        for (int item = 0; item < 2 * SLOW_ITEMS; item++) {
            (item % 2 == 0 ? mapped : timed).tryEmitNext(System.nanoTime()).orThrow();
            LockSupport.parkNanos(SLOW_GAP_NANOS);
        }
        mapped.tryEmitComplete().orThrow();
        timed.tryEmitComplete().orThrow();
        printDelays("ms added to a slow stream", ours.join(), MAX_DELAY.toMillis() + 1);
        printDelays("ms added by a bare 1 ms timer", bare.join(), Double.NaN);
    }

    private static void printDelays(String name, List<Long> delays, double most) {
        long[] nanos = delays.stream().mapToLong(Long::longValue).toArray();
        print(name + ", median", percentileMillis(nanos, 0.5));
        print(name + ", 99th percentile", percentileMillis(nanos, 0.99), most);
    }

    /** Streams fresh arrays, far more than the heap holds, and takes the most memory seen along the way. */
    private static void memory(GpuScheduler scheduler, List<double[]> arrays) {
        for (int times : new int[] {1, 10}) {
            int count = times * ARRAYS_IN_A_STREAM;
            List<Long> heap = new ArrayList<>();
            List<Long> device = new ArrayList<>();
            Flux<double[]> source = Flux.range(0, count).map(i -> {
                if (i % (count / 16) == count / 32) {
                    System.gc();
                    heap.add(ManagementFactory.getMemoryMXBean()
                            .getHeapMemoryUsage()
                            .getUsed());
                    device.add(scheduler.stats().bytesAllocated());
                }
                return arrays.get(i % arrays.size()).clone();
            });
            StreamWorkloads.SCORE_AND_BINS
                    .apply(source, GpuOperators.on(scheduler))
                    .blockLast();
            String stream = " while " + ((long) count * Data.ARRAY_LENGTH >> 17) + " MiB of values pass";
            print("MiB of live heap" + stream, heap.stream().reduce(0L, Math::max) / 0x1p20);
            print("MiB of device memory" + stream, device.stream().reduce(0L, Math::max) / 0x1p20);
        }
    }

    private static double percentileMillis(long[] nanos, double q) {
        Arrays.sort(nanos);
        return nanos[(int) Math.ceil(q * nanos.length) - 1] / 1e6;
    }

    private static void print(String name, double value) {
        print(name, value, Double.NaN);
    }

    private static void print(String name, double value, double most) {
        System.out.println(name + "\t" + value + "\t" + most);
    }
}
