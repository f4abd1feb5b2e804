package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns finished results into what a stream emits. Immutable; a {@link Writer} holds the state of one subscription. */
public interface Outlet<R> {
    Writer<R> open(Plan plan);

    /** Whether it emits the last stage's arrays as they are, so that the next operator can take its place. */
    default boolean passesArrays() {
        return false;
    }

    default Trigger trigger() {
        return new Trigger.None();
    }

    /**
     * Makes its values lazily, so that memory does not depend on how many a batch gives. Only the drain calls it, and
     * gives it a result, a tick or the end only after {@link #poll} has returned null.
     */
    interface Writer<R> {
        /** Takes the next result in stream order. It must let go of it before {@link #poll} returns null. */
        void accept(PendingResult finished);

        /** The clock has reached this time, and all elements that arrived before it have been accepted. */
        default void tick(long epochMillis) {}

        default void finish(boolean failed) {}

        /** Returns the next value, or null if that needs more input. */
        @Nullable
        R poll();

        /** Hands over what will now never be emitted. */
        default void discard(Consumer<Object> discarded) {}
    }
}
