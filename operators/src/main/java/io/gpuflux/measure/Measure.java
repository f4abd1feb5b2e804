package io.gpuflux.measure;

import io.gpuflux.function.ItemFilter;
import io.gpuflux.function.ItemMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.aggregate.MeasureAccess;
import io.gpuflux.internal.aggregate.MeasureDefinition;
import java.util.Objects;

/**
 * Something to measure of the items in a window. Immutable. A measure is its own name: keep it, and ask
 * {@link Measurements#get} for it. Its lambdas are translated, and their captured values read, when an operator is made
 * of it.
 *
 * <pre>{@code
 * Measure<Request, Long> errors = Measure.count(r -> r.status() >= 500);
 * Measure<Request, Histogram> latency = Measure.histogram(r -> r.nanos() / 1e6, Bins.exponential(5));
 * Measure<Request, Histogram> goodLatency = latency.where(r -> r.status() < 400);
 * }</pre>
 *
 * @param <T> the type of the items
 * @param <R> the type of the result
 */
public final class Measure<T, R> {
    static {
        MeasureAccess.provide(new Bridge());
    }

    final MeasureDefinition<R> definition;

    private Measure(MeasureDefinition<R> definition) {
        this.definition = definition;
    }

    /** Counts the items that pass a test. {@link Measurements#total} counts them all. */
    public static <T> Measure<T, Long> count(ItemFilter<? super T> test) {
        return new Measure<>(MeasureDefinition.count(Objects.requireNonNull(test, "test")));
    }

    /** Takes the stats of a number of each item. */
    public static <T> Measure<T, Stats> stats(ItemMap<? super T> value) {
        return new Measure<>(MeasureDefinition.stats(Objects.requireNonNull(value, "value")));
    }

    /** Counts a number of each item into bins. */
    public static <T> Measure<T, Histogram> histogram(ItemMap<? super T> value, Bins bins) {
        return new Measure<>(MeasureDefinition.histogram(
                Objects.requireNonNull(value, "value"), Objects.requireNonNull(bins, "bins")));
    }

    /**
     * Returns another measure, of only the items that pass a test. The test comes before this measure's own lambdas, so
     * those cannot fail for an item that it turns away.
     */
    public Measure<T, R> where(ItemFilter<? super T> test) {
        return new Measure<>(definition.where(Objects.requireNonNull(test, "test")));
    }

    @Override
    public String toString() {
        return definition.toString();
    }
}
