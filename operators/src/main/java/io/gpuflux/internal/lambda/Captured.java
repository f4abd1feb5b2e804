package io.gpuflux.internal.lambda;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Everything that has been read from one lambda, each value once, and what the translation relies on about it. */
final class Captured {
    /** The step of the lambda itself. */
    static final int LAMBDA = 0;

    private final Map<Source, Integer> sources = new LinkedHashMap<>();
    private final List<Source> order = new ArrayList<>();
    private final List<@Nullable Object> values = new ArrayList<>();
    private final Set<Integer> pinned = new HashSet<>();

    /**
     * A read, and what it must give for the translation to hold.
     *
     * @param type the value's exact class, or null if the value is null
     * @param pinned the value itself, if it became part of the code
     */
    record Step(
            Source source,
            @Nullable Class<?> type,
            @Nullable Object pinned) {
        boolean admits(@Nullable Object value) {
            return value == null ? type == null : value.getClass() == type && (pinned == null || pinned.equals(value));
        }
    }

    Captured(Object lambda) {
        values.add(lambda);
    }

    /** Returns the number of the step that reads a source. */
    int read(Source source) {
        return sources.computeIfAbsent(source, added -> {
            values.add(added.read(values));
            order.add(added);
            return values.size() - 1;
        });
    }

    @Nullable
    Object value(int step) {
        return values.get(step);
    }

    Object object(int step) {
        return Source.at(values, step);
    }

    /** Makes values part of the code, and tells whether any of them was not yet. */
    boolean pin(Collection<Source> more) {
        return pinned.addAll(more.stream().map(this::read).toList());
    }

    boolean isPinned(Source source) {
        return pinned.contains(sources.get(source));
    }

    Source source(int step) {
        return order.get(step - 1);
    }

    /** Returns the steps that follow the lambda's own. */
    List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        sources.forEach((source, step) -> {
            Object value = values.get(step);
            steps.add(new Step(source, value == null ? null : value.getClass(), pinned.contains(step) ? value : null));
        });
        return List.copyOf(steps);
    }
}
