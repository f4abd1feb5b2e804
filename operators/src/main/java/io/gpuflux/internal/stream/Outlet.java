package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns finished work into what a stream emits. Immutable; a {@link Writer} holds the state of one subscription. */
public interface Outlet<R> {
    Writer<R> open(Plan plan);

    /** Whether it emits the last stage's arrays as they are, so that the next operator can take its place. */
    default boolean passesArrays() {
        return false;
    }

    default Cuts cuts() {
        return Cuts.NONE;
    }

    /** Makes its values lazily, so that memory does not depend on how many a batch gives. Only the drain calls it. */
    interface Writer<R> {
        /** Takes the next work in stream order. It is called only after {@link #poll} has returned null. */
        void accept(PendingResult work);

        /** Returns the next value, or null if that needs more work. */
        @Nullable
        R poll();

        /** No more work will come. It is called only after {@link #poll} has returned null. */
        default void finish(boolean failed) {}

        /** Hands over what will now never be emitted. */
        default void discard(Consumer<Object> discarded) {}
    }
}
