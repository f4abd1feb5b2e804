package io.gpuflux.samples.kafka.worker;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Windowed;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * All that has been read and not committed: one subscription to the operators, and a ledger that turns its count of
 * covered samples back into offsets. Closing it forgets all of that. It is for the polling thread alone.
 */
final class InFlight implements AutoCloseable {
    private static final long MOST_QUEUED_SAMPLES = 1 << 20;
    private static final long MOST_DEAD_LETTER_BYTES = 16 << 20;

    /** Counts, and exactly the input that they hold. */
    record Commit(List<Windowed<KeyedHistograms<String>>> windows, long samples, Receipt receipt) {}

    private record Entry(long end, Receipt receipt) {}

    private final Sinks.Many<Samples<String>> queue = Sinks.many().unicast().onBackpressureBuffer();
    private final AtomicLong taken = new AtomicLong();
    private final Deque<Entry> ledger = new ArrayDeque<>();
    private final Results results = new Results();
    private long added;
    private long covered;
    private long deadLetterBytes;

    InFlight(Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> operators) {
        queue.asFlux()
                .doOnNext(block -> taken.addAndGet(block.size()))
                .transform(operators)
                .subscribe(results);
    }

    /** Takes the samples of some whole records. A checkpoint never splits a block, so it never splits a record. */
    void add(Samples<String> block, Receipt receipt) {
        added += block.size();
        deadLetterBytes += receipt.weight();
        ledger.add(new Entry(added, receipt));
        // The queue has no limit, so it refuses a block only after a failure, which next() reports.
        queue.tryEmitNext(block);
    }

    boolean isEmpty() {
        return ledger.isEmpty();
    }

    boolean isFull() {
        return added - taken.get() >= MOST_QUEUED_SAMPLES || deadLetterBytes >= MOST_DEAD_LETTER_BYTES;
    }

    /** Returns what can be committed now. Offsets can move with no counts, past markers and aborted records. */
    Optional<Commit> next() {
        Throwable failure = results.failure;
        if (failure != null) {
            throw new IllegalStateException("Counting failed", failure);
        }
        long before = covered;
        List<Windowed<KeyedHistograms<String>>> windows = List.of();
        Checkpoint<String> checkpoint = results.ready.poll();
        if (checkpoint != null) {
            covered = checkpoint.covered();
            windows = checkpoint.windows();
            results.request(1);
        }
        if (ledger.isEmpty() || ledger.element().end() > covered) {
            return Optional.empty();
        }
        Receipt receipt = new Receipt();
        while (!ledger.isEmpty() && ledger.element().end() <= covered) {
            receipt.add(ledger.remove().receipt());
        }
        deadLetterBytes -= receipt.weight();
        return Optional.of(new Commit(windows, covered - before, receipt));
    }

    @Override
    public void close() {
        results.dispose();
    }

    /** Asks for one checkpoint at a time, so that slow commits hold up the operators, and they the consumer. */
    private static final class Results extends BaseSubscriber<Checkpoint<String>> {
        final Queue<Checkpoint<String>> ready = new ConcurrentLinkedQueue<>();
        volatile @Nullable Throwable failure;

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(1);
        }

        @Override
        protected void hookOnNext(Checkpoint<String> checkpoint) {
            ready.add(checkpoint);
        }

        @Override
        protected void hookOnError(Throwable error) {
            failure = error;
        }
    }
}
