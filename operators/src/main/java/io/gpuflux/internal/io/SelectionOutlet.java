package io.gpuflux.internal.io;

import io.gpuflux.Selection;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Emits a selection for each array, with those of a large one's slices joined. */
public record SelectionOutlet<A>(Class<A> arrayType) implements Outlet<Selection<A>> {
    @Override
    public boolean givesOneForEachArray() {
        return true;
    }

    @Override
    public Writer<Selection<A>> open(Plan plan) {
        Queue<Selection<A>> selections = new ArrayDeque<>();
        return new Writer<>() {
            @Override
            public void accept(PendingResult finished) {
                List<Output.Selected> slices = finished.results().stream()
                        .map(outcome -> (Output.Selected)
                                Objects.requireNonNull(outcome.result()).output(0))
                        .toList();
                List<int[]> indexes = ArrayOutlet.joined(slices, Output.Selected::indexes);
                List<Object> values = ArrayOutlet.joined(slices, Output.Selected::values);
                for (int piece = 0; piece < indexes.size(); piece++) {
                    selections.add(new Selection<>(indexes.get(piece), arrayType.cast(values.get(piece))));
                }
            }

            @Override
            public @Nullable Selection<A> poll() {
                return selections.poll();
            }

            @Override
            public void discard(Consumer<Object> discarded) {
                selections.forEach(discarded);
                selections.clear();
            }
        };
    }
}
