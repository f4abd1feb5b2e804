package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.histogram.Accumulator;
import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link io.gpuflux.measure.Measure} is made of.
 *
 * @param tests the lambdas that an item must pass, in the order in which they are applied
 * @param value the lambda that gives its number, if it has one
 * @param aggregate what a back end does with the items that pass
 * @param reducer what a window does with the back end's outputs
 */
public record MeasureDefinition<R>(
        String name,
        List<Serializable> tests,
        @Nullable Serializable value,
        Stage.Aggregate aggregate,
        Reducer<R> reducer) {
    public static MeasureDefinition<Long> count(Serializable test) {
        return new MeasureDefinition<>("count", List.of(test), null, new Stage.Count(), new CountReducer());
    }

    public static MeasureDefinition<Stats> stats(Serializable value) {
        return new MeasureDefinition<>("stats", List.of(), value, new Stage.Summarize(false), new StatsReducer());
    }

    public static MeasureDefinition<Histogram> histogram(Serializable value, Bins bins) {
        Stage.Bin stage = new Stage.Bin(List.of(Accumulator.binning(bins)));
        return new MeasureDefinition<>("histogram(" + bins + ")", List.of(), value, stage, new HistogramReducer(bins));
    }

    /** The new test comes first, so that it guards all of this measure, as it would if it were a filter before it. */
    public MeasureDefinition<R> where(Serializable test) {
        return new MeasureDefinition<>(
                name + ".where", Stream.concat(Stream.of(test), tests.stream()).toList(), value, aggregate, reducer);
    }

    @Override
    public String toString() {
        return name;
    }
}
