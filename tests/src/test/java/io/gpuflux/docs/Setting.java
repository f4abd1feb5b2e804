package io.gpuflux.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.sdk.metrics.export.MetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What an example in the docs may use without declaring it. An example's own names hide these. */
public abstract class Setting {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int WIDTH = 3;

    public record Request(String route, long epochMillis, long nanos, int status, int bytes) {
        public double millis() {
            return nanos / 1e6;
        }
    }

    public record Message(String service, long epochMillis, long micros) {}

    public record Gains(double floor, double[] gains) {}

    protected final GpuScheduler scheduler =
            GpuScheduler.builder().noKernelCache().build();
    protected final GpuOperators operators = GpuOperators.on(scheduler);
    protected final DoubleOperators gpu = operators.doubles();

    protected final ItemOperators<Request> items = operators.items(Request.class);
    protected final double gain = 2;
    protected final double offset = 0.5;
    protected final double alpha = 0.25;
    protected final double[] bias = {1, 2, 3};
    protected final Gains calibration = new Gains(0, new double[] {1, 2, 3});
    protected final Bins bins = Bins.exponential();
    protected final SparseMatrix a =
            SparseMatrix.coo(WIDTH, WIDTH, new int[] {0, 1, 2}, new int[] {2, 0, 1}, new double[] {1, 2, 3});
    protected final SparseMatrix b = a.transpose();

    private final Random random = new Random(1);
    protected final List<double[]> frameReader =
            Stream.generate(() -> random.doubles(WIDTH).toArray()).limit(20).toList();
    protected final Flux<double[]> frames = Flux.fromIterable(frameReader);
    protected final Flux<double[]> samples = frames;
    protected final Flux<double[]> vectors = frames;
    protected final Flux<ByteBuffer> buffers = Flux.range(0, 3).map(i -> ByteBuffer.allocate(64));
    protected final Flux<byte[]> scanlines = Flux.range(0, 3).map(i -> new byte[7680]);
    protected final Flux<Request> requests = Flux.range(0, 100)
            .map(i -> new Request(
                    "/route/" + i % 4, 100L * i, 1_000_000L * (1 + i % 30), i % 10 == 0 ? 503 : 200, 100 + i));
    protected final Flux<Windowed<KeyedHistograms<String>>> windows = requests.transform(
                    operators.samples().pack(Request::route, Request::epochMillis, Request::nanos))
            .transform(operators.samples().histogram(bins, Window.eventTime(Duration.ofSeconds(1))));
    protected final Flux<Message> messages =
            requests.map(request -> new Message(request.route(), request.epochMillis(), request.nanos() / 1000));
    protected final Queue<Message> unacknowledged = new ConcurrentLinkedQueue<>();

    protected final MeterRegistry registry = new SimpleMeterRegistry();
    protected final MetricReader reader = InMemoryMetricReader.create();

    private final List<AutoCloseable> opened = new ArrayList<>(List.of(scheduler));
    private Path folder;

    protected abstract void example() throws Exception;

    protected final Flux<double[]> pipeline(Flux<double[]> source) {
        return source.transform(gpu.fusedMap(x -> x * gain));
    }

    protected final void report(Instant time, double value) {
        assertThat(value).as("the value reported for %s", time).isFinite();
    }

    protected final Mono<Void> storeAndAcknowledge(List<?> windows, long covered) {
        return Mono.fromRunnable(() -> assertThat(unacknowledged).hasSizeGreaterThanOrEqualTo((int) covered));
    }

    /** Stands in for {@code Path.of}: a matrix that takes {@link #frames}, under any name. */
    protected final Path file(String name) throws IOException {
        return Files.writeString(folder.resolve(Path.of(name).getFileName()), """
                %%MatrixMarket matrix coordinate real general
                3 3 1
                1 2 0.5
                """);
    }

    /** Runs a publisher to its end, waits for a subscription's end, and closes later what must be closed. */
    protected final <T> T made(T object) throws InterruptedException {
        if (object instanceof Publisher<?> publisher) {
            Flux.from(publisher).blockLast(PATIENCE);
        } else if (object instanceof AutoCloseable closeable) {
            opened.add(closeable);
        } else if (object instanceof Disposable subscription) {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (!subscription.isDisposed() && System.nanoTime() < deadline) {
                Thread.sleep(1);
            }
            assertThat(subscription.isDisposed()).as("the subscription ends").isTrue();
        }
        return object;
    }

    final void runIn(Path folder) throws Exception {
        this.folder = folder;
        try {
            example();
        } finally {
            for (AutoCloseable closeable : opened) {
                closeable.close();
            }
        }
    }
}
