package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The outlet of a chain with branches: the main one, and one for each branch, whose values go to a consumer.
 *
 * @param taps in the order of the branches, which is also that of their terminals, after those of the main line
 */
public record TappedOutlet<R>(Outlet<R> main, List<Tap<?>> taps) implements Outlet<R> {
    /** What becomes of the outputs of one branch, which ends in so many terminals. */
    public record Tap<S>(Outlet<S> outlet, int terminals, Consumer<? super S> results) {}

    /** Returns the outlet that takes the place of an earlier one when two chains fuse. The taps of both stay. */
    static <R> Outlet<R> replace(Outlet<?> earlier, Outlet<R> later) {
        if (!(earlier instanceof TappedOutlet<?> first)) {
            return later;
        }
        return later instanceof TappedOutlet<R> second
                ? new TappedOutlet<>(
                        second.main,
                        Stream.concat(first.taps.stream(), second.taps.stream()).toList())
                : new TappedOutlet<>(later, first.taps);
    }

    /** Returns how many terminals its branches have. */
    public int sideTerminals() {
        return taps.stream().mapToInt(Tap::terminals).sum();
    }

    @Override
    public Writer<R> open(Plan plan) {
        return new TappedWriter<>(this, plan);
    }

    @Override
    public boolean passesArrays() {
        return main.passesArrays();
    }

    /** Its writer may have to give way between two values, and so cannot keep step with another. */
    @Override
    public boolean givesOneForEachArray() {
        return false;
    }

    @Override
    public Trigger trigger() {
        return Trigger.all(
                Stream.concat(Stream.of(main), taps.stream().map(Tap::outlet)).map(outlet -> outlet.trigger()));
    }
}
