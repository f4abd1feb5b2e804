package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Moments;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Emits the stats of each array, with the slices of a large one merged. */
public record StatsOfEachOutlet() implements Outlet<Stats> {
    @Override
    public boolean givesOneForEachArray() {
        return true;
    }

    @Override
    public Writer<Stats> open(Plan plan) {
        Queue<Moments> waiting = new ArrayDeque<>();
        return new Writer<>() {
            @Override
            public void accept(PendingResult finished) {
                List<Outcome> results = finished.results();
                if (results.size() == 1) {
                    Collections.addAll(waiting, moments(results.get(0)));
                } else {
                    results.stream()
                            .map(slice -> moments(slice)[0])
                            .reduce(Moments::merge)
                            .ifPresent(waiting::add);
                }
            }

            @Override
            public @Nullable Stats poll() {
                Moments next = waiting.poll();
                return next == null ? null : MeasureAccess.get().stats(next);
            }
        };
    }

    private static Moments[] moments(Outcome outcome) {
        return ((Output.Summarized) Objects.requireNonNull(outcome.result()).output(0)).moments();
    }
}
