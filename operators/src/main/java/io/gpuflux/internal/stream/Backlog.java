package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One subscription's work from the batcher to the drain. Batches finish in any order, and leave here in stream order. */
final class Backlog {
    private final Plan plan;
    private final Engine.Channel channel;
    private final Runnable onFinished;
    private final Queue<PendingResult> queue = new ConcurrentLinkedQueue<>();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger held = new AtomicInteger();
    private final AtomicLong weight = new AtomicLong();

    Backlog(Plan plan, Engine.Channel channel, Runnable onFinished) {
        this.plan = plan;
        this.channel = channel;
        this.onFinished = onFinished;
    }

    /** Starts some work. Calls are serial. */
    void add(PendingResult work) {
        held.incrementAndGet();
        weight.addAndGet(work.weight);
        queue.add(work);
        for (int i = 0; i < work.batches.size(); i++) {
            int index = i;
            Batch batch = work.batches.get(index);
            if (plan.stages().isEmpty()) {
                work.finish(index, unchanged(batch));
            } else {
                running.incrementAndGet();
                submit(batch, outcome -> {
                    work.finish(index, outcome);
                    running.decrementAndGet();
                    onFinished.run();
                });
            }
        }
        if (work.isFinished()) {
            onFinished.run();
        }
    }

    /** Returns the oldest work if it has finished. It counts as held until it is {@link #release released}. */
    @Nullable
    PendingResult pollFinished() {
        PendingResult oldest = queue.peek();
        return oldest != null && oldest.isFinished() ? queue.poll() : null;
    }

    @Nullable
    PendingResult pollAny() {
        return queue.poll();
    }

    void release(PendingResult work) {
        weight.addAndGet(-work.weight);
        held.decrementAndGet();
    }

    int running() {
        return running.get();
    }

    int held() {
        return held.get();
    }

    long weight() {
        return weight.get();
    }

    /**
     * A failing batch's outcome comes from the JVM, whose last bits may not be a device's. So the elements before the
     * failing one run again, as the batch that they would have been had it ended there.
     */
    private void submit(Batch batch, Consumer<Engine.Outcome> done) {
        channel.submit(batch, outcome -> {
            if (outcome.error() == null || outcome.result() == null) {
                done.accept(outcome);
            } else {
                submit(
                        outcome.batch(),
                        head -> done.accept(
                                head.error() != null
                                        ? head
                                        : new Engine.Outcome(head.batch(), head.result(), outcome.error())));
            }
        });
    }

    /** A chain that only packs or unpacks has nothing for a device to do. */
    private Engine.Outcome unchanged(Batch batch) {
        List<Object> arrays = new ArrayList<>(batch.pieces());
        for (int piece = 0; piece < batch.pieces(); piece++) {
            arrays.add(plan.inputs().get(0).resize(batch.columns().get(0).piece(piece), batch.length(piece)));
        }
        return new Engine.Outcome(batch, new Result.Outputs(List.of(new Output.Arrays(arrays))), null);
    }
}
