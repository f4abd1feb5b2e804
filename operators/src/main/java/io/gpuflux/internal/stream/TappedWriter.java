package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * Gives each writer of a {@link TappedOutlet} its own outputs, and the branches' values to their consumers.
 *
 * <p>A branch's values never come after the main ones of the same input. Where both give one value for each array, they
 * go <em>in step</em>. Any other branch gives all that it can of a result, a tick or the end before the next writer is
 * told of it.
 *
 * <p>When a consumer throws, the writers that have yet to be told get only the arrays before the one that it threw at.
 * Then all emit their open windows, as they do before any other error.
 */
final class TappedWriter<R> implements Outlet.Writer<R> {
    private static final int ALL = Integer.MAX_VALUE;

    private final Line<R> main;
    private final List<Line<?>> sides = new ArrayList<>();
    private final int sideTerminals;

    /** Tells a line of the latest result, tick or end. It is null once the main line, which comes last, knows. */
    private @Nullable Consumer<Line<?>> news;

    /** The branches that have been told the news. */
    private int told;

    /** The main values and kept elements that will never be emitted, because a consumer threw. */
    private final List<Object> withheld = new ArrayList<>();

    private @Nullable Throwable failure;

    /** The arrays of the latest result that come before the failure. */
    private int sound = ALL;

    private boolean ended;
    private boolean failureThrown;
    private boolean busy;

    /** The main line or a branch. */
    private static final class Line<S> {
        final Outlet.Writer<S> writer;
        final boolean oneForEachArray;
        final Consumer<? super S> results;

        /** The first of a branch's terminals, counted from the end of the main line's. */
        final int firstTerminal;

        final int terminals;

        /** The values that it has given of the latest result. */
        int given;

        boolean stopped;

        Line(TappedOutlet.Tap<S> tap, int firstTerminal, Plan plan) {
            this.writer = tap.outlet().open(plan);
            this.oneForEachArray = tap.outlet().givesOneForEachArray();
            this.results = tap.results();
            this.firstTerminal = firstTerminal;
            this.terminals = tap.terminals();
        }

        @Nullable
        S poll() {
            S value = stopped ? null : writer.poll();
            given += value == null ? 0 : 1;
            return value;
        }

        /** Gives the consumer the next value if there is one, and returns whether there may be more. */
        boolean serve() {
            S value = poll();
            if (value != null) {
                results.accept(value);
            }
            return value != null || (!stopped && writer.isBusy());
        }

        int arraysBefore() {
            return oneForEachArray ? Math.max(0, given - 1) : writer.arraysBefore();
        }
    }

    TappedWriter(TappedOutlet<R> outlet, Plan plan) {
        main = new Line<>(new TappedOutlet.Tap<>(outlet.main(), 0, value -> {}), 0, plan);
        int terminals = 0;
        for (TappedOutlet.Tap<?> tap : outlet.taps()) {
            sides.add(new Line<>(tap, terminals, plan));
            terminals += tap.terminals();
        }
        sideTerminals = terminals;
    }

    @Override
    public void accept(PendingResult finished) {
        if (!finished.results().isEmpty()) {
            announce(line -> {
                line.given = 0;
                PendingResult share = shareOf(line, finished);
                PendingResult taken = sound == ALL ? share : share.head(sound);
                if (sound != ALL && line.equals(main)) {
                    List<Object> elements = share.processed();
                    withheld.addAll(elements.subList(taken.processed().size(), elements.size()));
                }
                line.writer.accept(taken);
            });
        }
    }

    @Override
    public void tick(long epochMillis, long quietMillis) {
        announce(line -> line.writer.tick(epochMillis, quietMillis));
    }

    @Override
    public long nextTick() {
        long next = main.writer.nextTick();
        for (Line<?> side : sides) {
            next = Math.min(next, side.writer.nextTick());
        }
        return next;
    }

    @Override
    public void finish(boolean failed) {
        ended = true;
        announce(line -> line.writer.finish(failed || failure != null));
    }

    @Override
    public @Nullable R poll() {
        // It stays false if a writer throws, so that the drain ends the stream.
        busy = false;
        if (news != null && !catchUp(news)) {
            busy = true;
            return null;
        }
        R value = main.poll();
        if (value != null) {
            if (keepStep()) {
                return value;
            }
            withheld.add(value);
            main.stopped = true;
        }
        busy = !main.stopped && main.writer.isBusy();
        if (!busy && failure != null) {
            if (ended) {
                failureThrown = true;
                throw Exceptions.propagate(failure);
            }
            finish(true);
            busy = true;
        }
        return null;
    }

    @Override
    public int arraysBefore() {
        return failureThrown ? sound : main.arraysBefore();
    }

    @Override
    public boolean isBusy() {
        return busy;
    }

    @Override
    public void discard(Consumer<Object> discarded) {
        withheld.forEach(discarded);
        main.writer.discard(discarded);
    }

    private void announce(Consumer<Line<?>> latest) {
        news = latest;
        told = 0;
    }

    /** Serves one value of a branch and returns false, or, if none is left, tells the main line. */
    private boolean catchUp(Consumer<Line<?>> latest) {
        while (told == 0 || isInStep(sides.get(told - 1)) || !serve(sides.get(told - 1))) {
            Line<?> next = told < sides.size() ? sides.get(told++) : main;
            if (!next.stopped) {
                latest.accept(next);
            }
            if (next.equals(main)) {
                news = null;
                return true;
            }
        }
        return false;
    }

    /** Serves the branches that are in step with the latest main value, and returns whether all their consumers took it. */
    private boolean keepStep() {
        for (Line<?> side : sides) {
            if (isInStep(side) && !serve(side) && side.stopped) {
                return false;
            }
        }
        return true;
    }

    private boolean isInStep(Line<?> side) {
        return main.oneForEachArray && side.oneForEachArray;
    }

    /** Returns whether the branch may have more. */
    private boolean serve(Line<?> side) {
        try {
            return side.serve();
        } catch (VirtualMachineError full) {
            throw full;
        } catch (Throwable thrown) {
            side.stopped = true;
            // After a failure, only the arrays before it are served, until the end. So this one comes first.
            if (failure == null || !ended) {
                failure = FusedSubscriber.deliverable(thrown);
                sound = Math.min(sound, side.arraysBefore());
            }
            return false;
        }
    }

    /** Returns a result with only one line's outputs. The main line has none where it passes its input on. */
    private PendingResult shareOf(Line<?> line, PendingResult finished) {
        return finished.with((batch, result) -> {
            List<Output> outputs = ((Result.Outputs) result).byTerminal();
            int mainTerminals = outputs.size() - sideTerminals;
            if (line.equals(main)) {
                return mainTerminals > 0
                        ? new Result.Outputs(outputs.subList(0, mainTerminals))
                        : Result.unchanged(batch);
            }
            int first = mainTerminals + line.firstTerminal;
            return new Result.Outputs(outputs.subList(first, first + line.terminals));
        });
    }
}
