package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.backend.FallbackDevice.DirectRunner;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Recurrence;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Runs small batches on the JVM on their callers' threads. Any thread may use it, and none waits for another: each
 * takes a runner out of a slot, makes one if the slot is empty, and puts it back.
 *
 * <p>What is small is estimated from the plan, and never measured. So the thread that a signal comes on does not depend
 * on the JIT, the collector or the machine's load.
 */
final class InlineRunners {
    /** Handing a batch to a worker, and its result to Reactor, wakes two threads, which takes about this long. */
    private static final long THREAD_CHANGE_NANOS = 25_000;

    // The costs in scalar code, on the high side.
    private static final double OPERATION_NANOS = 0.5;
    private static final double FUNCTION_NANOS = 10;
    private static final double MATRIX_ENTRY_NANOS = 1;
    private static final double PIECE_NANOS = 20;

    private final FallbackDevice fallback;
    private final AtomicReferenceArray<@Nullable DirectRunner> idle;

    InlineRunners(FallbackDevice fallback) {
        this.fallback = fallback;
        this.idle = new AtomicReferenceArray<>(2 * fallback.traits().workers());
    }

    /** Returns what one grain of a plan's input is expected to cost. */
    static double grainNanos(Plan plan) {
        double nanos = rowNanos(plan, 0) * plan.grain().inputs();
        for (int i = 0; i < plan.matrices().size(); i++) {
            Csr matrix = plan.matrices().get(i);
            nanos += MATRIX_ENTRY_NANOS * matrix.entries() + rowNanos(plan, i + 1) * matrix.rows();
        }
        return nanos;
    }

    static boolean isSmall(Plan plan, double grainNanos, Batch batch) {
        return grainNanos * plan.grain().inBatch(batch) + PIECE_NANOS * batch.pieces() < THREAD_CHANGE_NANOS;
    }

    /** Returns null if the batch fails in any way. A worker must then run it, since finding the cause generates code. */
    @Nullable
    Result run(Plan plan, Batch batch) {
        int slot = (int) (Thread.currentThread().getId() % idle.length());
        try {
            DirectRunner taken = idle.getAndSet(slot, null);
            DirectRunner runner = taken != null ? taken : fallback.newRunner();
            Result result = runner.run(
                    plan,
                    batch.loader() == null
                            ? batch
                            : new Loading(fallback).load(plan, batch).batch());
            idle.setRelease(slot, runner);
            if (result instanceof Result.Flagged) {
                return null;
            }
            fallback.meters().inlineBatches.increment();
            return result;
        } catch (RuntimeException | Error failed) {
            return null;
        }
    }

    private static double rowNanos(Plan plan, int body) {
        Recurrence recurrence = plan.code().recurrences().get(body);
        return rowNanos(plan.bodies().get(body)) + (recurrence == null ? 0 : rowNanos(recurrence.step()));
    }

    private static double rowNanos(Body body) {
        // A row is read and written even if nothing is done to it.
        return 2 * OPERATION_NANOS
                + body.usualWork().stream()
                        .mapToDouble(node ->
                                node instanceof Node.Apply apply && apply.op().isTranscendental()
                                        ? FUNCTION_NANOS
                                        : OPERATION_NANOS)
                        .sum();
    }
}
