package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives one value for each element's output array, with the slices of a large one put together again. */
public final class PieceWriter<R> implements Outlet.Writer<R> {
    /** Makes a value of an output array and the input that it came from. */
    public interface Wrapper<R> {
        R wrap(Object array, PendingResult input, int piece);
    }

    private final Plan plan;
    private final Wrapper<R> wrapper;
    private List<Object> arrays = List.of();
    private @Nullable PendingResult input;
    private int piece;

    PieceWriter(Plan plan, Wrapper<R> wrapper) {
        this.plan = plan;
        this.wrapper = wrapper;
    }

    @Override
    public void accept(PendingResult finished) {
        List<Outcome> results = finished.results();
        if (!results.isEmpty()) {
            input = finished;
            arrays = results.size() > 1 && plan.terminals().get(0) instanceof Terminal.Survivors
                    ? List.of(joined(results))
                    : arrays(results.get(0));
            piece = 0;
        }
    }

    @Override
    public @Nullable R poll() {
        if (input == null || piece == arrays.size()) {
            input = null;
            arrays = List.of();
            return null;
        }
        return wrapper.wrap(arrays.get(piece), input, piece++);
    }

    @Override
    public void discard(Consumer<Object> discarded) {
        for (R value = poll(); value != null; value = poll()) {
            discarded.accept(value);
        }
    }

    private Object joined(List<Outcome> slices) {
        List<Object> parts = slices.stream().map(slice -> arrays(slice).get(0)).toList();
        Object whole = Array.newInstance(
                parts.get(0).getClass().componentType(),
                parts.stream().mapToInt(Array::getLength).sum());
        int filled = 0;
        for (Object part : parts) {
            System.arraycopy(part, 0, whole, filled, Array.getLength(part));
            filled += Array.getLength(part);
        }
        return whole;
    }

    private static List<Object> arrays(Outcome outcome) {
        return ((Output.Arrays) Objects.requireNonNull(outcome.result()).output(0)).arrays();
    }
}
