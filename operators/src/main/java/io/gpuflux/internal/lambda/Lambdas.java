package io.gpuflux.internal.lambda;

import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns serializable lambdas into expressions. */
public final class Lambdas {
    /** The most tables in one kernel. Each is a parameter, and OpenCL promises room for only 128 of those. */
    public static final int MAX_TABLES = 96;

    /** The most columns in one kernel. They share one buffer, so the limit is only on the size of its code. */
    public static final int MAX_COLUMNS = 1024;

    private static final int TRANSLATIONS_PER_CLASS = 16;

    /** The translations of each lambda class, newest first. They are unloaded with the class. */
    private static final ClassValue<AtomicReference<List<Supplier<@Nullable CachedTranslation>>>> CACHE =
            new ClassValue<>() {
                @Override
                protected AtomicReference<List<Supplier<@Nullable CachedTranslation>>> computeValue(Class<?> type) {
                    return new AtomicReference<>(List.of());
                }
            };

    private Lambdas() {}

    /**
     * Returns what a lambda computes, with the values that it has captured as they are now.
     *
     * @param columns the types of its parameters
     * @param indexed whether it has one more parameter, the value's position within its array
     * @param math the library that its transcendental functions are linked to
     * @throws UnsupportedLambdaException if it does something that a kernel cannot do
     */
    public static Expression translate(
            Serializable lambda, List<Type> columns, boolean indexed, Type result, MathLibrary math) {
        List<Signature.Shape> parameters = new ArrayList<>();
        columns.forEach(type -> parameters.add(new Signature.Scalar(type)));
        if (indexed) {
            parameters.add(new Signature.Position());
        }
        return translate(lambda, new Signature(parameters, new Signature.Scalar(result), math))
                .expression();
    }

    /**
     * Returns what a lambda computes from an item, and the columns that it reads.
     *
     * @throws UnsupportedLambdaException if it does something that a kernel cannot do
     */
    public static ItemFunction translateItem(Serializable lambda, Class<?> item, Type result, MathLibrary math) {
        return translate(lambda, new Signature(List.of(new Signature.Item(item)), new Signature.Scalar(result), math));
    }

    /**
     * Translates the lambdas of a scan: {@code (state, x) -> next} and {@code state -> output}.
     *
     * @param value the type of {@code x} and of the output
     * @throws IllegalArgumentException if the state is not a record of primitives
     * @throws UnsupportedLambdaException if a lambda does something that a kernel cannot do
     */
    public static ScanTranslation translateScan(
            Record initial, Serializable step, Serializable output, Type value, MathLibrary math) {
        List<Field> components = Members.components(initial.getClass());
        List<Long> bits = components.stream().map(field -> bits(initial, field)).toList();
        if (bits.isEmpty()) {
            throw new IllegalArgumentException("A scan's state needs a component, but "
                    + initial.getClass().getSimpleName() + " has none. Use fusedMap where there is no state.");
        }
        Signature.Shape state = new Signature.Components(initial.getClass());
        Signature.Shape number = new Signature.Scalar(value);
        return new ScanTranslation(
                components.stream()
                        .map(field -> Primitive.of(field.getType()).type)
                        .toList(),
                bits,
                translate(step, new Signature(List.of(state, number), state, math))
                        .expression(),
                translate(output, new Signature(List.of(state), number, math)).expression());
    }

    private static long bits(Record state, Field component) {
        if (!component.getType().isPrimitive()) {
            throw new IllegalArgumentException("A scan's state must be a record of primitives, but "
                    + state.getClass().getSimpleName() + "." + component.getName() + " is of type "
                    + component.getType().getSimpleName() + ". Give each number a component of its own.");
        }
        try {
            Access read = new Access.Member(0, Members.open(component, state.getClass()));
            return Primitive.bits(Objects.requireNonNull(read.read(List.of(state))));
        } catch (Refusal closed) {
            throw new UnsupportedLambdaException("A scan's state " + closed.getMessage() + ". " + closed.advice());
        }
    }

    private static ItemFunction translate(Serializable lambda, Signature signature) {
        LiveView view = new LiveView();
        CaptureReader reader = new CaptureReader(view, UnaryOperator.identity());
        Translation.Result verified = Verification.of(
                lambda, signature, () -> find(lambda, signature, reader), () -> afresh(lambda, signature, reader));
        return view.isEmpty()
                ? Rethrow.bind(verified.function(), lambda, signature, false)
                : new LiveFunction(lambda, signature).at(view);
    }

    static ItemFunction translate(Serializable lambda, Signature signature, CaptureReader reader) {
        Translation.Result found = Verification.latest(
                lambda, () -> find(lambda, signature, reader), () -> afresh(lambda, signature, reader));
        return Rethrow.bind(found.function(), lambda, signature, true);
    }

    private static Translation.Result afresh(Serializable lambda, Signature signature, CaptureReader reader) {
        ClassFiles.forget();
        CACHE.remove(lambda.getClass());
        return find(lambda, signature, reader);
    }

    private static Translation.Result find(Serializable lambda, Signature signature, CaptureReader reader) {
        AtomicReference<List<Supplier<@Nullable CachedTranslation>>> cache = CACHE.get(lambda.getClass());
        for (Supplier<@Nullable CachedTranslation> entry : Objects.requireNonNull(cache.get())) {
            CachedTranslation cached = entry.get();
            ItemFunction function = cached == null ? null : cached.bind(lambda, signature, reader);
            if (cached != null && function != null) {
                return new Translation.Result(function, cached);
            }
        }
        Translation.Result translation = Translation.of(lambda, signature, reader);
        CachedTranslation cached = translation.cached();
        // A parent loader's lambda must not keep a child loader alive through the class of something it captured.
        Supplier<@Nullable CachedTranslation> entry =
                cached.isVisibleFrom(lambda.getClass()) ? () -> cached : new WeakReference<>(cached)::get;
        cache.updateAndGet(older -> Stream.concat(Stream.of(entry), older.stream())
                .limit(TRANSLATIONS_PER_CLASS)
                .toList());
        return translation;
    }
}
