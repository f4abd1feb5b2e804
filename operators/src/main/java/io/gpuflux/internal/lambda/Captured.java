package io.gpuflux.internal.lambda;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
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

    /** Each pin costs an attempt, so once this many of a family are pinned, the rest are taken to be needed too. */
    private static final int PINS_FOR_A_FAMILY = 4;

    private final Map<Source, Integer> sources = new LinkedHashMap<>();
    private final List<Source> order = new ArrayList<>();
    private final List<@Nullable Object> values = new ArrayList<>();
    private final Set<Integer> pinned = new HashSet<>();
    private final Map<Object, Integer> pinsByFamily = new HashMap<>();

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
        int before = pinned.size();
        for (Source source : more) {
            if (pinned.add(read(source))) {
                pinsByFamily.merge(family(source), 1, Integer::sum);
            }
        }
        return pinned.size() > before;
    }

    /** Whether a source that gives a primitive or a box is part of the code. */
    boolean isPinned(Source source) {
        return pinned.contains(sources.get(source))
                || pinsByFamily.getOrDefault(family(source), 0) >= PINS_FOR_A_FAMILY;
    }

    Source source(int step) {
        return order.get(step - 1);
    }

    /** Returns the steps that follow the lambda's own. */
    List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        sources.forEach((source, step) -> {
            Object value = values.get(step);
            Class<?> type = value == null ? null : value.getClass();
            boolean inCode = type != null && Primitive.boxedBy(type) != null && isPinned(source);
            steps.add(new Step(source, type, inCode ? value : null));
        });
        return List.copyOf(steps);
    }

    /** Returns a key that siblings share: the lengths of a matrix's rows, say, or one field of several objects. */
    private Object family(Source source) {
        if (source instanceof Source.Member member) {
            return member.field();
        } else if (source instanceof Source.Variable variable
                && source(variable.description()) instanceof Source.Description description) {
            return List.of(description.writeReplace(), variable.index());
        } else if (source instanceof Source.Entry entry) {
            return List.of(Source.Entry.class, family(source(entry.array())));
        } else if (source instanceof Source.Length length) {
            return List.of(Source.Length.class, family(source(length.array())));
        } else if (source instanceof Source.Ordinal ordinal && ordinal.constant() != LAMBDA) {
            return List.of(Source.Ordinal.class, family(source(ordinal.constant())));
        }
        return source;
    }
}
