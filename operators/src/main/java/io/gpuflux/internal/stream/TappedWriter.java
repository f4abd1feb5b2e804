package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives each writer of a {@link TappedOutlet} its own outputs, and the branches' values to their consumers.
 *
 * <p>A branch's values never come after the main ones of the same input. Where both give one value for each array, they
 * go <em>in step</em>, so a consumer that throws costs no earlier array. Any other branch gives all that it can of a
 * result, a tick or the end before the main writer is told of it.
 */
final class TappedWriter<R> implements Outlet.Writer<R> {
    private final Outlet.Writer<R> main;
    private final List<Side<?>> sides = new ArrayList<>();
    private final int sideTerminals;

    /** What the branches have been told, and the main writer not yet. */
    private @Nullable Consumer<Outlet.Writer<?>> news;

    /** A main value that waits for the consumers that are in step with it. */
    private @Nullable R waiting;

    /** Thrown once the main writer's open windows have been emitted, as they are before any other error. */
    private @Nullable RuntimeException failure;

    private boolean busy;

    private record Side<S>(TappedOutlet.Tap<S> tap, Outlet.Writer<S> writer, boolean inStep) {
        static <S> Side<S> open(TappedOutlet.Tap<S> tap, Outlet<?> main, Plan plan) {
            return new Side<>(
                    tap,
                    tap.outlet().open(plan),
                    main.givesOneForEachArray() && tap.outlet().givesOneForEachArray());
        }

        /** Gives the consumer the next value if there is one, and returns whether there may be more. */
        boolean serve() {
            S value = writer.poll();
            if (value != null) {
                tap.results().accept(value);
            }
            return value != null || writer.isBusy();
        }
    }

    TappedWriter(TappedOutlet<R> outlet, Plan plan) {
        main = outlet.main().open(plan);
        outlet.taps().forEach(tap -> sides.add(Side.open(tap, outlet.main(), plan)));
        sideTerminals = outlet.sideTerminals();
    }

    @Override
    public void accept(PendingResult finished) {
        if (finished.results().isEmpty()) {
            return;
        }
        int mainTerminals =
                outputs(Objects.requireNonNull(finished.results().get(0).result()))
                                .size()
                        - sideTerminals;
        int first = mainTerminals;
        for (Side<?> side : sides) {
            side.writer().accept(only(finished, first, first + side.tap().terminals()));
            first += side.tap().terminals();
        }
        PendingResult own = mainTerminals > 0
                ? only(finished, 0, mainTerminals)
                : finished.with((batch, result) -> Result.unchanged(batch));
        news = writer -> writer.accept(own);
    }

    @Override
    public void tick(long epochMillis, long quietMillis) {
        tell(writer -> writer.tick(epochMillis, quietMillis));
    }

    @Override
    public long nextTick() {
        long next = main.nextTick();
        for (Side<?> side : sides) {
            next = Math.min(next, side.writer().nextTick());
        }
        return next;
    }

    @Override
    public void finish(boolean failed) {
        tell(writer -> writer.finish(failed));
    }

    @Override
    public @Nullable R poll() {
        busy = false;
        if (news != null && !catchUp(news)) {
            busy = true;
            return null;
        }
        R value = main.poll();
        if (value == null) {
            busy = main.isBusy();
            if (!busy && failure != null) {
                throw failure;
            }
            return null;
        }
        waiting = value;
        for (Side<?> side : sides) {
            if (side.inStep()) {
                side.serve();
            }
        }
        waiting = null;
        return value;
    }

    @Override
    public boolean isBusy() {
        return busy;
    }

    @Override
    public void discard(Consumer<Object> discarded) {
        if (waiting != null) {
            discarded.accept(waiting);
        }
        main.discard(discarded);
    }

    private void tell(Consumer<Outlet.Writer<?>> latest) {
        sides.forEach(side -> latest.accept(side.writer()));
        news = latest;
    }

    /** Serves one value of a branch and returns false, or, if none is left, tells the main writer. */
    private boolean catchUp(Consumer<Outlet.Writer<?>> latest) {
        try {
            for (Side<?> side : sides) {
                if (!side.inStep() && side.serve()) {
                    return false;
                }
            }
        } catch (RuntimeException thrown) {
            failure = thrown;
        }
        news = null;
        if (failure == null) {
            latest.accept(main);
        } else {
            main.finish(true);
        }
        return true;
    }

    private static PendingResult only(PendingResult finished, int from, int to) {
        return finished.with(
                (batch, result) -> new Result.Outputs(outputs(result).subList(from, to)));
    }

    private static List<Output> outputs(Result result) {
        return ((Result.Outputs) result).byTerminal();
    }
}
