package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins each array that another outlet emits with the element that it came from, which the inlet has kept. */
public record JoiningOutlet<T, A, R>(Outlet<A> arrays, BiFunction<? super T, A, ? extends R> combiner)
        implements Outlet<R> {
    /** The other outlet may have taps, with windows. */
    @Override
    public Trigger trigger() {
        return arrays.trigger();
    }

    @Override
    public Writer<R> open(Plan plan) {
        Writer<A> inner = arrays.open(plan);
        return new Writer<>() {
            private List<Object> items = List.of();
            private int next;

            @Override
            public void accept(PendingResult finished) {
                items = finished.processed();
                next = 0;
                inner.accept(finished);
            }

            @Override
            public void tick(long epochMillis, long quietMillis) {
                inner.tick(epochMillis, quietMillis);
            }

            @Override
            public long nextTick() {
                return inner.nextTick();
            }

            @Override
            public void finish(boolean failed) {
                inner.finish(failed);
            }

            @Override
            @SuppressWarnings("unchecked") // The inlet kept them as they came.
            public @Nullable R poll() {
                A array = inner.poll();
                if (array == null) {
                    items = next == items.size() ? List.of() : items;
                    next = Math.min(next, items.size());
                    return null;
                }
                R value = Objects.requireNonNull(
                        combiner.apply((T) items.get(next), array), "The combiner returned null");
                next++;
                return value;
            }

            @Override
            public boolean isBusy() {
                return inner.isBusy();
            }

            @Override
            public void discard(Consumer<Object> discarded) {
                inner.discard(array -> {});
                items.subList(next, items.size()).forEach(discarded);
                items = List.of();
                next = 0;
            }
        };
    }
}
