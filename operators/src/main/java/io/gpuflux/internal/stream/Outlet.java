package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns finished results into what a stream emits. Immutable; a {@link Writer} holds the state of one subscription. */
public interface Outlet<R> {
    /** Takes the plan of the first batch. A live value may change it, so sizes must come from {@link PendingResult#plan}. */
    Writer<R> open(Plan plan);

    /** Whether it emits the last stage's arrays as they are, so that the next operator can take its place. */
    default boolean passesArrays() {
        return false;
    }

    /** Whether it emits exactly one value for each array, and is never busy. */
    default boolean givesOneForEachArray() {
        return passesArrays();
    }

    /** Returns the outlet that gives the same values when a filter in its own run drops some of the rows. */
    default Outlet<R> afterFilter() {
        return this;
    }

    /** Returns what sorts a batch's rows into cells, if it wants its results by cell. */
    default @Nullable Grouper grouper() {
        return null;
    }

    default Trigger trigger() {
        return new Trigger.None();
    }

    /**
     * Makes its values lazily, so that memory does not depend on how many a batch gives. Only the drain calls it, and
     * gives it a result, a tick or the end only after {@link #poll} has returned null and it is not {@link #isBusy busy}.
     */
    interface Writer<R> {
        /** Takes the next result in stream order. It must let go of it before it needs more input. */
        void accept(PendingResult finished);

        /** Returns the elements of the result just accepted that a filter dropped. Only a discard hook traverses it. */
        default Stream<Object> dropped() {
            return Stream.empty();
        }

        /** The clock has reached this time, and all elements that arrived before it, the last so long ago, were accepted. */
        default void tick(long epochMillis, long quietMillis) {}

        /**
         * Returns when it wants a tick that its trigger would not bring. It is asked at the start, and when it has emitted
         * all that a tick gave, so ticks do not pile up behind a subscriber that has no demand.
         */
        default long nextTick() {
            return Trigger.NEVER;
        }

        default void finish(boolean failed) {}

        /** Returns the next value, or null if that needs more input or more time. */
        @Nullable
        R poll();

        /**
         * Returns how many arrays of the latest result come before the one that brought its latest value or exception. It
         * is not asked if it {@link Outlet#givesOneForEachArray gives one for each}.
         */
        default int arraysBefore() {
            return 0;
        }

        /** Whether the last poll returned null only to give way, so that the drain can end its turn and poll again later. */
        default boolean isBusy() {
            return false;
        }

        /** Hands over what will now never be emitted. */
        default void discard(Consumer<Object> discarded) {}
    }
}
