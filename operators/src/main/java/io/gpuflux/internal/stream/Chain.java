package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
import java.util.stream.Stream;

/**
 * One operator, or several that have fused.
 *
 * @param operators their names, for people
 */
public record Chain<A, B>(
        Settings settings, List<String> operators, Inlet<A> inlet, List<Stage> stages, Outlet<B> outlet) {
    /** The next chain's inlet and this one's outlet fall away: the data stays on the device. */
    public <C> Chain<A, C> then(Chain<?, C> next) {
        return new Chain<>(
                settings, concat(operators, next.operators), inlet, concat(stages, next.stages), next.outlet);
    }

    public String name() {
        return String.join(" + ", operators);
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
