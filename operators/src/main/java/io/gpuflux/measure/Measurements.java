package io.gpuflux.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The results of some measures over the same items. Immutable. Two are equal when they have the same measures, with equal results. */
public final class Measurements {
    private final long total;
    private final List<Measure<?, ?>> measures;
    private final List<Object> results;

    Measurements(long total, List<Measure<?, ?>> measures, List<Object> results) {
        this.total = total;
        this.measures = measures;
        this.results = results;
    }

    /** Returns the number of items, whatever each measure's {@link Measure#where} made of them. */
    public long total() {
        return total;
    }

    /**
     * Returns a measure's result.
     *
     * @throws IllegalArgumentException if that very measure was not asked for
     */
    @SuppressWarnings("unchecked") // A measure's definition made its result.
    public <R> R get(Measure<?, R> measure) {
        int index = measures.indexOf(Objects.requireNonNull(measure, "measure"));
        if (index < 0) {
            throw new IllegalArgumentException("The measure " + measure + " was not asked for; these were: " + measures
                    + ". Pass the same object that the operator was given: `where` returns a new one.");
        }
        return (R) results.get(index);
    }

    /**
     * Returns the results over these items and the other's together.
     *
     * @throws IllegalArgumentException if the two do not have the same measures
     */
    public Measurements merge(Measurements other) {
        if (!hasMeasuresOf(other)) {
            throw new IllegalArgumentException(
                    "Only the same measures can be merged, but these are " + measures + " and " + other.measures);
        }
        List<Object> merged = new ArrayList<>(measures.size());
        for (Measure<?, ?> measure : measures) {
            merged.add(merged(measure, other));
        }
        return new Measurements(Math.addExact(total, other.total), measures, merged);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Measurements those
                && total == those.total
                && hasMeasuresOf(those)
                && measures.stream().allMatch(measure -> get(measure).equals(those.get(measure)));
    }

    @Override
    public int hashCode() {
        return Long.hashCode(total)
                + results.stream().mapToInt(Object::hashCode).sum();
    }

    @Override
    public String toString() {
        return IntStream.range(0, measures.size())
                .mapToObj(index -> ", " + measures.get(index) + "=" + results.get(index))
                .collect(Collectors.joining("", "Measurements[total=" + total, "]"));
    }

    private boolean hasMeasuresOf(Measurements other) {
        return measures.equals(other.measures)
                || (measures.size() == other.measures.size() && measures.containsAll(other.measures));
    }

    private <R> R merged(Measure<?, R> measure, Measurements other) {
        return measure.definition.reducer().merge(get(measure), other.get(measure));
    }
}
