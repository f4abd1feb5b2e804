package io.gpuflux.internal.assembly;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;

/**
 * Lists the publishers that a pipeline is assembled from, without subscribing or calling a user's function.
 *
 * <p>{@link Scannable} names one parent at most, and none for {@code zip} or {@code merge}. So Reactor's own operators
 * are also searched for fields that hold publishers. That goes by what a field holds and never by its name, and a field
 * that cannot be read only hides its branch.
 */
final class PipelineSteps {
    private PipelineSteps() {}

    private record Visit(Object step, Iterator<?> sources) {}

    /** Returns each step once, after its sources. The walk has a stack of its own, since a pipeline may be deep. */
    static List<Object> of(Publisher<?> pipeline) {
        List<Object> steps = new ArrayList<>();
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Visit> path = new ArrayDeque<>();
        seen.add(pipeline);
        path.push(new Visit(pipeline, sourcesOf(pipeline)));
        while (!path.isEmpty()) {
            Iterator<?> sources = path.element().sources();
            if (sources.hasNext()) {
                Object source = sources.next();
                if (seen.add(source)) {
                    path.push(new Visit(source, sourcesOf(source)));
                }
            } else {
                steps.add(path.pop().step());
            }
        }
        return steps;
    }

    private static Iterator<?> sourcesOf(Object step) {
        List<Object> sources = new ArrayList<>();
        Object parent = Scannable.from(step).scanUnsafe(Scannable.Attr.PARENT);
        if (parent != null) {
            sources.add(parent);
        }
        for (Class<?> type = step.getClass(); isReactors(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (mayHoldSources(field)) {
                    addPublishers(read(field, step), sources);
                }
            }
        }
        return sources.iterator();
    }

    /** The fields that change belong to subscriptions, but for a source that is let go once it has ended. */
    private static boolean mayHoldSources(Field field) {
        return !Modifier.isStatic(field.getModifiers())
                && (Modifier.isFinal(field.getModifiers()) || Publisher.class.isAssignableFrom(field.getType()));
    }

    private static void addPublishers(@Nullable Object value, List<Object> sources) {
        try {
            contents(value).takeWhile(Publisher.class::isInstance).forEach(sources::add);
        } catch (RuntimeException unreadable) {
            // A list may still be changing, or be a view of one that cannot be read yet. That only hides its branch.
        }
    }

    private static boolean isReactors(Class<?> type) {
        return type.getPackageName().equals(Flux.class.getPackageName());
    }

    private static @Nullable Object read(Field field, Object step) {
        try {
            return field.trySetAccessible() ? field.get(step) : null;
        } catch (IllegalAccessException closed) {
            return null;
        }
    }

    /** Only the JDK's collections are opened: a user's iterable may be lazy, or good for one pass. */
    private static Stream<?> contents(@Nullable Object value) {
        if (value instanceof Object[] array) {
            return Arrays.stream(array);
        }
        if (value instanceof Collection<?> collection && value.getClass().getClassLoader() == null) {
            return collection.stream();
        }
        return Stream.ofNullable(value);
    }
}
