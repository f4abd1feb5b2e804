package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Function;

/** What a lambda can do with objects. All of them but its own boxes exist when the operator is made. */
final class Heap {
    private final Translation translation;
    private final Captured captured;
    private final Logic logic;
    private final Nodes nodes;

    Heap(Translation translation) {
        this.translation = translation;
        this.captured = translation.captured;
        this.logic = translation.logic;
        this.nodes = translation.nodes;
    }

    /** Applies an action to the step of a captured object. If that is refused, it gives a stand-in for the result. */
    Value using(Value object, String result, Function<Integer, Value> action) {
        return object == Value.Opaque.REFUSED
                ? translation.standIn(result)
                : translation.attempt(result, () -> action.apply(present(object)));
    }

    /** Reads a source of the described type. */
    Value read(Source source, String descriptor) {
        int step = captured.read(source);
        return Primitive.described(descriptor) == null
                ? new Value.Reference(step)
                : new Value.Scalar(translation.bindings.scalar(step));
    }

    Value field(int owner, Field field) {
        if (!Modifier.isFinal(field.getModifiers())) {
            // It is read all the same, to find the problems behind it.
            translation.report(new Refusal(
                    "reads the mutable field " + field.getDeclaringClass().getSimpleName() + "." + field.getName(),
                    "Copy it to a local variable before the lambda, or make it final."));
        }
        return read(
                new Source.Member(owner, Members.open(field, field.getDeclaringClass())),
                field.getType().descriptorString());
    }

    Value entry(int array, int index, Branch branch) {
        Object entries = captured.object(array);
        Class<?> component = entries.getClass().getComponentType();
        Source known = nodes.get(index) instanceof Node.Constant constant
                        && constant.bits() >= 0
                        && constant.bits() < Array.getLength(entries)
                ? new Source.Entry(array, (int) constant.bits())
                : null;
        if (known != null && (!component.isPrimitive() || captured.isPinned(known))) {
            return read(known, component.descriptorString());
        }
        if (!component.isPrimitive()) {
            translation.specialise(List.of(index));
            throw new Refusal(
                    "indexes an array of objects or arrays "
                            + (logic.isConstant(index) ? "out of its bounds" : "by a value of the stream"),
                    "Flatten it into one primitive array, and compute the index.");
        }
        int length = translation.bindings.scalar(captured.read(new Source.Length(array)));
        int zero = nodes.constant(0);
        int outside = logic.or(nodes.apply(Op.LESS, index, zero), nodes.apply(Op.LESS_OR_EQUAL, length, index));
        translation.check(branch, outside, Heap::outOfBounds, List.of(index, length));
        int entry = translation.bindings.lookup(array, nodes.select(outside, zero, index));
        if (known != null) {
            translation.bindings.derive(entry, known);
        }
        return new Value.Scalar(component == boolean.class ? logic.asInt(logic.isTrue(entry)) : entry);
    }

    /** Returns the exact class of an object. */
    Class<?> classOf(Value object) {
        return object instanceof Value.Boxed boxed
                ? boxed.primitive().box
                : captured.object(present(object)).getClass();
    }

    /** Returns the number in a box, made or captured. */
    int unbox(Value box) {
        return box instanceof Value.Boxed boxed ? boxed.node() : translation.bindings.scalar(present(box));
    }

    Value isNull(Value object) {
        return object == Value.Opaque.REFUSED
                ? translation.standIn("Z")
                : truth(!(object instanceof Value.Boxed) && captured.value(step(object)) == null);
    }

    Value same(Value a, Value b) {
        if (a instanceof Value.Boxed || b instanceof Value.Boxed) {
            throw new Refusal("compares boxes by identity", "Compare their primitive values.");
        }
        return a == Value.Opaque.REFUSED || b == Value.Opaque.REFUSED
                ? translation.standIn("Z")
                : read(new Source.Same(step(a), step(b)), "Z");
    }

    Value isInstance(Value object, Class<?> type) {
        return object == Value.Opaque.REFUSED
                ? translation.standIn("Z")
                : truth(!holdsNull(object) && type.isAssignableFrom(classOf(object)));
    }

    Value cast(Value object, Class<?> type) {
        if (object instanceof Value.Opaque || holdsNull(object) || type.isAssignableFrom(classOf(object))) {
            return object;
        }
        throw new Refusal(
                "casts a " + classOf(object).getName() + " to " + type.getName(), "Test it with instanceof first.");
    }

    /** Returns the step of a captured object that is not null. */
    int present(Value object) {
        int step = step(object);
        if (captured.value(step) == null) {
            String what = captured.source(step) instanceof Source.Member member
                    ? "the field " + member.field().getName()
                    : "a captured value";
            throw new Refusal(
                    "uses " + what + ", which is null",
                    "Give it a value before the operator is made, or test it with == null.");
        }
        return step;
    }

    private boolean holdsNull(Value object) {
        return object instanceof Value.Reference reference && captured.value(reference.step()) == null;
    }

    private Value truth(boolean value) {
        return new Value.Scalar(nodes.constant(value ? 1 : 0));
    }

    private static int step(Value object) {
        if (object instanceof Value.Reference reference) {
            return reference.step();
        }
        throw new Refusal(
                "chooses between objects or arrays with a condition",
                "Choose between the numbers, as in c ? a[i] : b[i], or choose before the operator is made.");
    }

    private static RuntimeException outOfBounds(long[] details) {
        return new ArrayIndexOutOfBoundsException("Index " + details[0] + " out of bounds for length " + details[1]);
    }
}
