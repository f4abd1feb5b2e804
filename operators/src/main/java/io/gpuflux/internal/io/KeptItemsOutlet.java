package io.gpuflux.internal.io;

import io.gpuflux.function.DoubleCombiner;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Emits the items that a plan's filters keep, or what a combiner makes of each and its value. After a filter, the plan's
 * last terminal has the rows that were kept.
 *
 * @param combiner null to emit the items themselves
 */
public record KeptItemsOutlet<T, R>(@Nullable DoubleCombiner<? super T, ? extends R> combiner) implements Outlet<R> {
    /** The stage that gives each row's place in its batch. */
    public static final Stage ROW_NUMBERS =
            new Stage.Map(new Expression(List.of(new Node.Position()), 0, List.of(), Captures.NONE));

    @Override
    public Writer<R> open(Plan plan) {
        int terminals = plan.terminals().size();
        boolean numbered = combiner == null || terminals > 1;
        return new Writer<>() {
            private List<Object> items = List.of();
            private int @Nullable [] rows;
            private double[] values = {};
            private int size;
            private int next;

            @Override
            public void accept(PendingResult finished) {
                next = 0;
                for (Outcome outcome : finished.results()) {
                    Result result = Objects.requireNonNull(outcome.result());
                    items = finished.elements().subList(0, outcome.batch().size());
                    rows = numbered ? (int[]) array(result, terminals - 1) : null;
                    values = combiner == null ? values : (double[]) array(result, 0);
                    size = rows == null ? values.length : rows.length;
                }
            }

            @Override
            public Stream<Object> dropped() {
                int[] kept = rows;
                List<Object> all = items;
                return kept == null
                        ? Stream.empty()
                        : IntStream.range(0, all.size())
                                .filter(row -> Arrays.binarySearch(kept, row) < 0)
                                .mapToObj(all::get);
            }

            @Override
            @SuppressWarnings("unchecked") // The inlet kept them as they came, and without a combiner R is T.
            public @Nullable R poll() {
                if (next == size) {
                    clear();
                    return null;
                }
                Object item = item(next);
                R value = combiner == null
                        ? (R) item
                        : Objects.requireNonNull(
                                combiner.combine((T) item, values[next]), "The combiner returned null");
                next++;
                return value;
            }

            @Override
            public void discard(Consumer<Object> discarded) {
                IntStream.range(next, size).mapToObj(this::item).forEach(discarded);
                clear();
            }

            private Object item(int index) {
                return items.get(rows == null ? index : rows[index]);
            }

            private void clear() {
                items = List.of();
                size = 0;
                next = 0;
            }
        };
    }

    private static Object array(Result result, int terminal) {
        return ((Output.Arrays) result.output(terminal)).arrays().get(0);
    }
}
