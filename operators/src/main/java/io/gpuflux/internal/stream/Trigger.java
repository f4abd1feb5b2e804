package io.gpuflux.internal.stream;

import java.util.List;
import java.util.stream.Stream;

/** What, besides their data, closes an outlet's windows, and so where batches must end and when the clock must tick. */
public sealed interface Trigger {
    /** The time of a tick that never comes. */
    long NEVER = Long.MAX_VALUE;

    /** Returns the trigger of several outlets that share a run. */
    static Trigger all(Stream<Trigger> triggers) {
        List<Trigger> parts = triggers.flatMap(Trigger::parts)
                .filter(part -> !(part instanceof None))
                .distinct()
                .toList();
        return parts.isEmpty() ? new None() : parts.size() == 1 ? parts.get(0) : new All(parts);
    }

    default Stream<Trigger> parts() {
        return Stream.of(this);
    }

    /** Whether a window closes after so many rows, which must then all be samples. */
    default boolean countsRows() {
        return parts().anyMatch(Count.class::isInstance);
    }

    /** Nothing does, so the clock is never read. */
    record None() implements Trigger {}

    /** Nothing does, but windows need to know when each sample arrived. So do those of all the triggers below. */
    record ArrivalsOnly() implements Trigger {}

    /** A window closes after so many samples. */
    record Count(long samples) implements Trigger {}

    /** A window closes after so many of the rows that a filter keeps, so every row must come back. */
    record Survivors() implements Trigger {}

    /** Batches end, and the clock ticks, wherever any of these needs it. None is {@link Idle}, which is only for items. */
    record All(List<Trigger> triggers) implements Trigger {
        @Override
        public Stream<Trigger> parts() {
            return triggers.stream();
        }
    }

    /** The clock ticks at the start of each pane, for as long as a window of so many panes holds an element. */
    record Clock(Steps steps, int panes) implements Trigger {}

    /** The clock ticks once when upstream has been quiet for so long, although it was asked for more. */
    record Idle(long millis) implements Trigger {}

    /** Cuts time into consecutively numbered panes. */
    interface Steps {
        /** Returns the number of the pane that holds a time. */
        long pane(long epochMillis);

        /** Returns the first millisecond of a pane, since the epoch. */
        long firstMillis(long pane);
    }
}
