package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Transition;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The reorder buffer between the batcher and the drain: batches finish in any order, and leave here in stream order.
 * The batcher adds under its lock and submits outside it, workers finish, and only the drain takes out and releases.
 */
final class Backlog {
    /** One place in the stream's order. */
    sealed interface Entry permits PendingResult, Tick, End, Retired {}

    record Tick(long epochMillis, long quietMillis) implements Entry {}

    record End(@Nullable Throwable error) implements Entry {}

    /** The channel of an earlier plan, which is closed once its results have left. */
    private record Retired(Engine.Channel channel) implements Entry {}

    private final @Nullable Grouper grouper;
    private final Runnable drain;
    private final @Nullable Runnable drainHere;
    private final Queue<Entry> queue = new ConcurrentLinkedQueue<>();
    private final StateRelay relay = new StateRelay();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger held = new AtomicInteger();
    private final AtomicLong releasedWeight = new AtomicLong();

    /** Where new batches go. It changes under the batcher's lock. */
    private volatile Engine.Channel latest;

    /** The rows that have been added, if they are grouped. The batcher's lock guards it. */
    private long rows;

    /** With {@code drainHere}, a small batch with nothing ahead of it runs and is drained on the thread that adds it. */
    Backlog(Engine.Channel channel, @Nullable Grouper grouper, Runnable drain, @Nullable Runnable drainHere) {

        this.latest = channel;
        this.grouper = grouper;
        this.drain = drain;
        this.drainHere = drainHere;
    }

    /** Gives an entry its place, and returns what starts it. That calls the engine or the drain, so it needs no lock held. */
    Runnable add(Entry entry) {
        if (entry instanceof PendingResult pending) {
            if (grouper != null) {
                rows = pending.groupBy(
                        grouper, rows, pending.plan().terminals().get(0).mask() != Node.NONE);
            }
            held.incrementAndGet();
            running.addAndGet(pending.batches.size());
            queue.add(pending);
            Engine.Channel channel = latest;
            return pending.plan().hasState()
                    ? startInTurn(pending, channel)
                    : () -> start(pending, pending.toRun(), channel);
        }
        queue.add(entry);
        return () -> {
            // Behind another entry it needs no signal: the drain goes on to it after that one.
            if (entry.equals(queue.peek())) {
                Objects.requireNonNullElse(drainHere, drain).run();
            }
        };
    }

    Engine.Channel channel() {
        return latest;
    }

    /** Sends later batches through the channel of a new plan. Returns what is to run with no lock held. */
    Runnable moveTo(Engine.Channel next) {
        Runnable retire = add(new Retired(latest));
        latest = next;
        return retire;
    }

    /** Returns the oldest entry if it has finished. A result counts as held until it is {@link #release released}. */
    @Nullable
    Entry pollFinished() {
        Entry oldest = queue.peek();
        for (; oldest instanceof Retired retired; oldest = queue.peek()) {
            retired.channel.close();
            queue.poll();
        }
        return oldest == null || (oldest instanceof PendingResult pending && !pending.isFinished())
                ? null
                : queue.poll();
    }

    void discard(Consumer<Object> discarded) {
        for (Entry entry = queue.poll(); entry != null; entry = queue.poll()) {
            if (entry instanceof Retired retired) {
                retired.channel.close();
            } else if (entry instanceof PendingResult pending) {
                // An iterator would need room in the heap.
                for (int i = 0; i < pending.elements().size(); i++) {
                    discarded.accept(pending.elements().get(i));
                }
            }
        }
    }

    void release(PendingResult emitted) {
        releasedWeight.addAndGet(emitted.weight);
        held.decrementAndGet();
    }

    int running() {
        return running.get();
    }

    int held() {
        return held.get();
    }

    /** Returns the weight of all results that have ever been released. */
    long releasedWeight() {
        return releasedWeight.get();
    }

    private Runnable startInTurn(PendingResult pending, Engine.Channel channel) {
        CompletableFuture<Transition> turn = relay.add(pending.plan(), pending.batches.get(0));
        return () -> turn.thenAccept(transition -> start(
                        pending,
                        pending.batches.stream()
                                .map(batch -> batch.making(transition))
                                .toList(),
                        channel))
                .exceptionally(thrown -> {
                    // Nobody is there to catch it, and the stream would wait for ever.
                    pending.fail(thrown);
                    drain.run();
                    return null;
                });
    }

    private void start(PendingResult pending, List<Batch> batches, Engine.Channel channel) {
        if (drainHere != null && held.get() == 1 && pending.equals(queue.peek()) && batches.size() == 1) {
            Batch batch = batches.get(0);
            Result result = pending.plan().stages().isEmpty() ? Result.unchanged(batch) : channel.runInline(batch);
            if (result != null) {
                finish(pending, 0, new Outcome(batch, result, null), drainHere);
                return;
            }
        }
        for (int i = 0; i < batches.size(); i++) {
            int index = i;
            submit(pending.plan(), channel, batches.get(index), outcome -> finish(pending, index, outcome, drain));
        }
    }

    private void finish(PendingResult pending, int batch, Outcome outcome, Runnable signal) {
        pending.finish(batch, outcome);
        running.decrementAndGet();
        signal.run();
    }

    /**
     * A failing batch's outcome comes from the JVM, whose sums may not have a device's last bits. So the elements
     * before the failing one run again, as the batch that they would have been had it ended there.
     */
    private static void submit(Plan plan, Engine.Channel channel, Batch batch, Consumer<Outcome> done) {
        if (plan.stages().isEmpty()) {
            // A chain that only packs or unpacks has nothing for a back end to do.
            done.accept(new Outcome(batch, Result.unchanged(batch), null));
            return;
        }
        channel.submit(batch, outcome -> {
            Throwable error = outcome.error();
            if (error == null || outcome.result() == null) {
                done.accept(outcome);
            } else {
                submit(
                        plan,
                        channel,
                        outcome.batch(),
                        head -> done.accept(
                                head.error() != null ? head : new Outcome(head.batch(), head.result(), error)));
            }
        });
    }
}
