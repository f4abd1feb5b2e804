package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Evaluates reads of fields and arrays, casts and comparisons of objects. A kernel has no objects. Those that a lambda
 * captured exist when the operator is made, and so are read then. Those that it makes are left to {@link LocalHeap}, and those of an item to {@link ItemHeap}.
 */
final class SymbolicHeap {
    /** The longest array of objects that a varying index may read. Each entry can add a parameter to the kernel. */
    private static final int MAX_CHOSEN_ENTRIES = 16;

    private final Translation translation;
    private final CapturedValues captured;
    private final Logic logic;
    private final Nodes nodes;
    private final Intervals intervals;

    SymbolicHeap(Translation translation) {
        this.translation = translation;
        this.captured = translation.captured;
        this.logic = translation.logic;
        this.nodes = translation.nodes;
        this.intervals = new Intervals(nodes);
    }

    /**
     * Applies an action to each object that a value may be, and selects among the results. Where the action is refused,
     * its result is a stand-in of the type with the descriptor {@code result}.
     */
    Value each(Value object, Branch branch, String result, BiFunction<Value, Branch, Value> action) {
        if (object instanceof Value.Choice choice) {
            translation.budget.spendInstruction(nodes.size());
            int condition = choice.condition();
            return translation.merger.select(
                    condition,
                    each(choice.ifTrue(), branch.side(logic, condition), result, action),
                    each(choice.ifFalse(), branch.side(logic, logic.not(condition)), result, action));
        }
        if (object instanceof Value.Unmade unmade) {
            translation.report(unmade.refusal());
            return translation.standIn(result);
        }
        return object == Value.Opaque.REFUSED
                ? translation.standIn(result)
                : translation.attempt(result, () -> action.apply(object, branch));
    }

    /** Like {@link #each}, for an action that dereferences the object. Rows for which it is null throw. */
    Value using(Value object, Branch branch, String result, BiFunction<Value, Branch, Value> action) {
        if (object instanceof Value.Choice) {
            int isNull = logic.isTrue(((Value.Scalar) test(object, branch, this::holdsNull)).node());
            translation.check(branch, isNull, details -> new NullPointerException(), List.of());
        }
        return each(withoutNull(object), branch, result, (present, rows) -> {
            if (present instanceof Value.Item item) {
                translation.items.checkPresent(item.path(), rows);
            }
            return action.apply(present, rows);
        });
    }

    /** Reads a captured value whose type has this descriptor. */
    Value read(Access access, String descriptor) {
        int step = captured.read(access);
        return Primitive.described(descriptor) == null
                ? new Value.Reference(step)
                : new Value.Scalar(translation.bindings.scalar(step));
    }

    Value field(Value holder, Field field, Branch branch) {
        if (holder instanceof Value.Local local) {
            return translation.locals.field(local.object(), field);
        } else if (holder instanceof Value.Item item) {
            return translation.items.field(item.path(), field, branch);
        }
        int owner = present(holder);
        if (!Modifier.isFinal(field.getModifiers())) {
            // The field is still read, so that further problems with its value are reported too.
            translation.report(Remedies.mutableField(field, translation.trace()));
        }
        return read(
                new Access.Member(owner, Members.open(field, field.getDeclaringClass())),
                field.getType().descriptorString());
    }

    Value length(Value array) {
        if (array instanceof Value.Item item) {
            return new Value.Scalar(translation.items.length(item.path()));
        }
        return array instanceof Value.Local local
                ? new Value.Scalar(nodes.constant(local.object().slots.length))
                : read(new Access.Length(present(array)), "I");
    }

    Value entry(Value array, int index, Branch branch) {
        if (array instanceof Value.Item item) {
            return translation.items.entry(item.path(), index, branch);
        }
        return array instanceof Value.Local local
                ? translation.locals.entry(local.object(), index, branch)
                : capturedEntry(present(array), index, branch);
    }

    /** Notes that Java throws for an index outside an array, and returns the node that says whether it is. */
    int checkBounds(int index, int length, Branch branch) {
        int outside =
                logic.or(nodes.apply(Op.LESS, index, nodes.constant(0)), nodes.apply(Op.LESS_OR_EQUAL, length, index));
        translation.check(branch, outside, SymbolicHeap::outOfBounds, List.of(index, length));
        return outside;
    }

    private Value capturedEntry(int array, int index, Branch branch) {
        Object entries = captured.object(array);
        Class<?> component = entries.getClass().getComponentType();
        Access known = nodes.get(index) instanceof Node.Constant constant
                        && constant.bits() >= 0
                        && constant.bits() < Array.getLength(entries)
                ? new Access.Entry(array, (int) constant.bits())
                : null;
        if (known != null && (!component.isPrimitive() || captured.isPinned(known))) {
            observe(index, logic.never);
            return read(known, component.descriptorString());
        }
        int length = translation.bindings.scalar(captured.read(new Access.Length(array)));
        int outside = isSurelyWithin(array, index) ? logic.never : checkBounds(index, length, branch);
        observe(index, outside);
        if (!component.isPrimitive()) {
            return chosenEntry(array, index, length, outside);
        }
        if (outside == logic.always) {
            return Value.Opaque.THROWN;
        }
        int entry = translation.bindings.lookup(array, nodes.select(outside, nodes.constant(0), index));
        if (known != null) {
            translation.bindings.derive(entry, known);
        }
        return new Value.Scalar(component == boolean.class ? logic.asInt(logic.isTrue(entry)) : entry);
    }

    /**
     * Whether a varying index cannot leave a captured array. The translation then holds only for arrays that are long
     * enough. Lambdas that take numbers promise the same code for any length, so theirs are always checked.
     */
    private boolean isSurelyWithin(int array, int index) {
        if (!translation.signature.takesItem() || logic.isConstant(index)) {
            return false;
        }
        Intervals.Interval interval = intervals.of(index);
        if (interval.least() < 0 || interval.greatest() >= Array.getLength(captured.object(array))) {
            return false;
        }
        captured.pin(List.of(new Access.Has(array, interval.greatest())));
        return true;
    }

    private void observe(int index, int outside) {
        if (translation.signature.takesItem() && nodes.get(index) instanceof Node.Constant known) {
            translation.stack.getFirst().observeIndex(known.bits(), outside);
        }
    }

    /** Returns the exact class of an object, or for one of an item its declared class. */
    Class<?> classOf(Value object) {
        if (object instanceof Value.Item item) {
            return item.path().type();
        }
        if (object instanceof Value.Local local) {
            return local.object().type;
        }
        return object instanceof Value.Boxed boxed
                ? boxed.primitive().box
                : captured.object(present(object)).getClass();
    }

    /** Returns the number in a box. */
    int unbox(Value box) {
        if (box instanceof Value.Item item) {
            Class<?> type = item.path().type();
            return translation.items.neverFailing(
                    item.path(), Objects.requireNonNull(Primitive.boxedBy(type)).unboxer(type));
        }
        return box instanceof Value.Boxed boxed ? boxed.node() : translation.bindings.scalar(present(box));
    }

    int ordinal(Value constant) {
        return constant instanceof Value.Item item
                ? translation.items.neverFailing(item.path(), Members.method(Enum.class, "ordinal", "()I"))
                : translation.bindings.scalar(captured.read(new Access.Ordinal(present(constant))));
    }

    Value isNull(Value value, Branch branch) {
        if (value instanceof Value.Unmade) {
            return bool(logic.never);
        }
        return each(value, branch, "Z", (object, rows) -> {
            if (object instanceof Value.Item item) {
                return bool(translation.items.isNull(item.path()));
            }
            boolean made = object instanceof Value.Boxed || object instanceof Value.Local;
            return bool(nodes.constant(!made && captured.value(step(object)) == null));
        });
    }

    Value same(Value left, Value right, Branch branch) {
        return each(
                left,
                branch,
                "Z",
                (a, rows) -> each(right, rows, "Z", (b, fewer) -> {
                    if (a instanceof Value.Boxed || b instanceof Value.Boxed) {
                        throw new Refusal("compares boxes by identity", "Compare their primitive values.");
                    }
                    if (a instanceof Value.Item item) {
                        return bool(translation.items.same(item.path(), b));
                    } else if (b instanceof Value.Item item) {
                        return bool(translation.items.same(item.path(), a));
                    } else if (a instanceof Value.Local x
                            && b instanceof Value.Local
                            && x.object().type.isRecord()) {
                        throw new Refusal("compares records that it made by identity", "Compare their components.");
                    } else if (a instanceof Value.Local || b instanceof Value.Local) {
                        return new Value.Scalar(nodes.constant(a.equals(b) ? 1 : 0));
                    }
                    return read(new Access.Same(step(a), step(b)), "Z");
                }));
    }

    Value isInstance(Value value, Supplier<Class<?>> type, Branch branch) {
        return each(
                value,
                branch,
                "Z",
                (object, rows) -> bool(
                        object instanceof Value.Item item
                                ? translation.items.isInstance(item.path(), type.get())
                                : nodes.constant(
                                        !holdsNull(object) && type.get().isAssignableFrom(classOf(object)))));
    }

    Value cast(Value value, Supplier<Class<?>> type, Branch branch) {
        return each(value, branch, "L", (object, rows) -> {
            if (object instanceof Value.Item item) {
                return new Value.Item(translation.items.cast(item.path(), type.get(), rows));
            } else if (object == Value.Opaque.PROBES
                    || holdsNull(object)
                    || type.get().isAssignableFrom(classOf(object))) {
                return object;
            }
            throw new Refusal(
                    "casts what may be a " + classOf(object).getName() + " to "
                            + type.get().getName(),
                    "Call a method that each class overrides.");
        });
    }

    /** Returns the step of a captured object that is not null. */
    int present(Value object) {
        int step = step(object);
        if (captured.value(step) == null) {
            String what = captured.access(step) instanceof Access.Member member
                    ? "the field " + member.field().getName()
                    : "a captured value";
            throw new Refusal(
                    "uses " + what + ", which is null",
                    "Give it a value before the operator is made, or test it with == null.");
        }
        return step;
    }

    /** Returns an entry of an array of objects at a varying index, as a choice between all its entries. */
    private Value chosenEntry(int array, int index, int length, int outside) {
        translation.specialize(List.of(index));
        // Once the length is a constant, the lambda's own bounds test may show that this read is never reached.
        translation.specialize(List.of(length));
        int count = Array.getLength(captured.object(array));
        if (count == 0 || outside == logic.always) {
            return Value.Opaque.THROWN;
        }
        if (count > MAX_CHOSEN_ENTRIES) {
            throw new Refusal(
                    "picks one of " + count + " objects or arrays by its index, where at most " + MAX_CHOSEN_ENTRIES
                            + " are allowed",
                    "Flatten them into primitive arrays, and compute the index.");
        }
        Value entry = read(new Access.Entry(array, 0), "L");
        for (int i = 1; i < count; i++) {
            entry = translation.merger.select(
                    logic.equal(index, nodes.constant(i)), read(new Access.Entry(array, i), "L"), entry);
        }
        return entry;
    }

    private Value withoutNull(Value value) {
        if (!(value instanceof Value.Choice choice)) {
            return value;
        }
        Value a = withoutNull(choice.ifTrue());
        Value b = withoutNull(choice.ifFalse());
        return holdsNull(a) ? b : holdsNull(b) ? a : translation.merger.select(choice.condition(), a, b);
    }

    /** Whether a value is null for every row. */
    boolean holdsNull(Value object) {
        return object instanceof Value.Reference reference && captured.value(reference.step()) == null;
    }

    private Value test(Value value, Branch branch, Predicate<Value> test) {
        return each(value, branch, "Z", (object, rows) -> bool(nodes.constant(test.test(object))));
    }

    private Value bool(int condition) {
        return new Value.Scalar(logic.asInt(condition));
    }

    private static int step(Value object) {
        if (object instanceof Value.Reference reference) {
            return reference.step();
        }
        throw new Refusal(
                "chooses between more than " + Value.Choice.MAX_OPTIONS + " objects",
                "Choose an index into primitive arrays.");
    }

    private static RuntimeException outOfBounds(long[] details) {
        return new ArrayIndexOutOfBoundsException("Index " + details[0] + " out of bounds for length " + details[1]);
    }
}
