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

/**
 * The values that a translation has read from one lambda. Each is read once, by an {@link Access}, and is then known by
 * its <em>step</em>: its position in the order of reading.
 *
 * <p>A value is <em>pinned</em> when it is compiled in as a constant, where others are passed as kernel arguments.
 */
final class CapturedValues {
    /** The step of the lambda itself. */
    static final int LAMBDA = 0;

    /** Each pin restarts the translation, so after this many in one {@link #family} the rest are pinned too. */
    private static final int PINS_FOR_A_FAMILY = 4;

    private final CaptureReader reader;
    private final Map<Access, Integer> accesses = new LinkedHashMap<>();
    private final List<Access> order = new ArrayList<>();
    private final List<@Nullable Object> values = new ArrayList<>();
    private final Set<Integer> pinned = new HashSet<>();
    private final Map<Object, Integer> pinsByFamily = new HashMap<>();

    /**
     * What an access must give on another instance of the lambda, for the same translation to be valid there.
     *
     * @param type the value's exact class, or null if the value is null
     * @param pinned the value itself, if it is pinned
     */
    record Guard(
            Access access,
            @Nullable Class<?> type,
            @Nullable Object pinned) {
        boolean admits(@Nullable Object value) {
            return value == null ? type == null : value.getClass() == type && (pinned == null || pinned.equals(value));
        }
    }

    CapturedValues(Object lambda, CaptureReader reader) {
        this.reader = reader;
        values.add(lambda);
    }

    /** Reads a value unless it has been read already, and returns its step. */
    int read(Access access) {
        return accesses.computeIfAbsent(access, added -> {
            values.add(reader.read(added, values));
            order.add(added);
            return values.size() - 1;
        });
    }

    @Nullable
    Object value(int step) {
        return values.get(step);
    }

    Object object(int step) {
        return Access.at(values, step);
    }

    /** Pins values, and tells whether any of them was not pinned before. */
    boolean pin(Collection<Access> more) {
        int before = pinned.size();
        for (Access access : more) {
            if (pinned.add(read(access))) {
                pinsByFamily.merge(family(access), 1, Integer::sum);
            }
        }
        return pinned.size() > before;
    }

    /** Whether the primitive or box that an access gives is pinned. */
    boolean isPinned(Access access) {
        return pinned.contains(accesses.get(access))
                || pinsByFamily.getOrDefault(family(access), 0) >= PINS_FOR_A_FAMILY;
    }

    Access access(int step) {
        return order.get(step - 1);
    }

    /** Returns a guard for each step after the lambda itself. */
    List<Guard> guards() {
        List<Guard> guards = new ArrayList<>();
        accesses.forEach((access, step) -> {
            Object value = values.get(step);
            Class<?> type = value == null ? null : value.getClass();
            boolean inCode = type != null && Primitive.boxedBy(type) != null && isPinned(access);
            guards.add(new Guard(access, type, inCode ? value : null));
        });
        return List.copyOf(guards);
    }

    /**
     * Returns a key that similar accesses share, such as the lengths of a matrix's rows, or one field of any object.
     */
    private Object family(Access access) {
        if (access instanceof Access.Member member) {
            return member.field();
        } else if (access instanceof Access.Variable variable
                && access(variable.description()) instanceof Access.Description description) {
            return List.of(description.writeReplace(), variable.index());
        } else if (access instanceof Access.Entry entry) {
            return List.of(Access.Entry.class, family(access(entry.array())));
        } else if (access instanceof Access.Length length) {
            return List.of(Access.Length.class, family(access(length.array())));
        } else if (access instanceof Access.Ordinal ordinal && ordinal.constant() != LAMBDA) {
            return List.of(Access.Ordinal.class, family(access(ordinal.constant())));
        }
        return access;
    }
}
