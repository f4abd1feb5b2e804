package io.gpuflux.samples.serve;

import io.gpuflux.GpuOperators;
import io.gpuflux.SampleOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The one stream that all posts share. Its windows go by arrival, so no client's clock can make a sample late. It takes
 * blocks through a short, fair queue: when it falls behind, the posts wait in turn and stop reading their sockets.
 */
final class Pipeline {
    private static final int QUEUED_BLOCKS = 16;

    /** An empty element ends the stream. */
    private final BlockingQueue<Optional<Samples<String>>> queue = new ArrayBlockingQueue<>(QUEUED_BLOCKS, true);

    private final AtomicLong accepted = new AtomicLong();
    private final CompletableFuture<?> ended;
    private final String plan;
    private volatile KeyedHistograms<String> totals;

    Pipeline(
            GpuScheduler scheduler,
            Bins fine,
            Bins bounds,
            int maxKeys,
            Consumer<Windowed<KeyedHistograms<String>>> eachSecond) {
        SampleOperators gpu = GpuOperators.on(scheduler).samples();
        Window second = Window.time(Duration.ofSeconds(1));
        // A thread of its own: a task that shared it in the common pool would wait behind take() for ever.
        Scheduler feeder = Schedulers.newBoundedElastic(1, Integer.MAX_VALUE, "pipeline", 60, true);
        Flux<Samples<String>> samples = Flux.generate(this::take)
                .subscribeOn(feeder)
                .publish(QUEUED_BLOCKS)
                .refCount(2);
        Flux<Windowed<KeyedHistograms<String>>> recent = samples.transform(gpu.histogram(fine, second, maxKeys));
        Flux<Windowed<KeyedHistograms<String>>> running =
                samples.transform(gpu.histogram(bounds, second.cumulative(), maxKeys));

        plan = "For this page:\n" + GpuOperators.explain(recent).summary().indent(2) + "For /metrics:\n"
                + GpuOperators.explain(running).summary().indent(2);
        totals = KeyedHistograms.empty(bounds);
        ended = Mono.when(recent.doOnNext(eachSecond), running.doOnNext(window -> totals = window.value()))
                .doFinally(signal -> feeder.dispose())
                .toFuture();
    }

    private void take(SynchronousSink<Samples<String>> sink) {
        try {
            queue.take().ifPresentOrElse(sink::next, sink::complete);
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
            sink.complete();
        }
    }

    /** Waits until there is room for a block. */
    void add(Samples<String> block) throws InterruptedException {
        if (!put(Optional.of(block))) {
            throw new IllegalStateException("The pipeline has ended");
        }
        accepted.addAndGet(block.size());
    }

    /** Returns how many samples have been added, whether or not they have been counted yet. */
    long accepted() {
        return accepted.get();
    }

    /** Waits until everything that was added has been counted. After a minute, {@link #ended} fails instead. */
    void finish() throws InterruptedException {
        CompletableFuture<?> bounded = ended.orTimeout(1, TimeUnit.MINUTES);
        put(Optional.empty());
        try {
            bounded.get();
        } catch (ExecutionException reportedThroughEnded) {
            // What was counted before the failure stays in the totals.
        }
    }

    private boolean put(Optional<Samples<String>> element) throws InterruptedException {
        while (!ended.isDone()) {
            if (queue.offer(element, 1, TimeUnit.SECONDS)) {
                return true;
            }
        }
        return false;
    }

    /** Completes after {@link #finish}, or fails if a forced back end has no working device left. */
    CompletableFuture<?> ended() {
        return ended;
    }

    KeyedHistograms<String> totals() {
        return totals;
    }

    String plan() {
        return plan;
    }
}
