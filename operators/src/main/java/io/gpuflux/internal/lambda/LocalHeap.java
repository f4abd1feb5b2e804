package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;

/**
 * Makes, reads and writes a lambda's own records and arrays. All branches share one copy of each. A write holds only for
 * the rows of its branch, so it becomes a selection between the new value and the old. That is sound because
 * instructions are translated in an order that every row's path follows.
 */
final class LocalHeap {
    /** An access at a varying index takes an operation for each entry. */
    private static final int MAX_LENGTH = 256;

    private final Translation translation;
    private final Logic logic;
    private final Nodes nodes;

    LocalHeap(Translation translation) {
        this.translation = translation;
        this.logic = translation.logic;
        this.nodes = translation.nodes;
    }

    /** Returns a record whose constructor has yet to run. Any class whose fields are all final serves as one. */
    Value newRecord(Class<?> type, Branch branch) {
        if (!Members.extendsOnlyUsersClasses(type)
                || !Members.components(type).stream().allMatch(field -> Modifier.isFinal(field.getModifiers()))) {
            throw Remedies.instance(type);
        }
        Value[] slots = Members.components(type).stream()
                .map(component -> zero(component.getType()))
                .toArray(Value[]::new);
        return new Value.Local(new LocalObject(type, branch.reached, slots));
    }

    /** Returns an array, given the nodes of the lengths of its first dimensions. */
    Value newArray(Class<?> type, List<Integer> lengths, Branch branch) {
        translation.specialize(lengths);
        if (!(nodes.get(lengths.get(0)) instanceof Node.Constant length)) {
            throw new Refusal(
                    "makes an array whose length is not known when the operator is made",
                    "Give it the greatest length that it needs, as a constant or a captured value.");
        } else if (length.bits() < 0) {
            translation.check(
                    branch, logic.always, details -> new NegativeArraySizeException("" + length.bits()), List.of());
            return Value.Opaque.THROWN;
        } else if (length.bits() > MAX_LENGTH) {
            throw new Refusal(
                    "makes an array of " + length.bits() + " entries, where at most " + MAX_LENGTH + " are allowed",
                    "Keep running totals instead, or fill it before the operator is made and capture it.");
        }
        Value[] slots = new Value[(int) length.bits()];
        for (int i = 0; i < slots.length; i++) {
            translation.budget.spendInstruction(nodes.size());
            slots[i] = lengths.size() == 1
                    ? zero(type.getComponentType())
                    : newArray(type.getComponentType(), lengths.subList(1, lengths.size()), branch);
        }
        return new Value.Local(new LocalObject(type, branch.reached, slots));
    }

    Value field(LocalObject record, Field field) {
        return record.slots[Members.components(record.type).indexOf(field)];
    }

    void setField(LocalObject record, Field field, Value value, Branch branch) {
        write(record, Members.components(record.type).indexOf(field), value, rows(record, branch));
    }

    Value entry(LocalObject array, int index, Branch branch) {
        if (checkBounds(array, index, branch)) {
            return Value.Opaque.THROWN;
        } else if (nodes.get(index) instanceof Node.Constant known) {
            return array.slots[(int) known.bits()];
        }
        Value entry = array.slots[0];
        for (int i = 1; i < array.slots.length; i++) {
            entry = translation.merger.select(logic.equal(index, nodes.constant(i)), array.slots[i], entry);
        }
        return entry;
    }

    void setEntry(LocalObject array, int index, Value value, Branch branch) {
        Class<?> component = array.type.getComponentType();
        // Java would throw an ArrayStoreException for a wrong class, which this refuses as it does a wrong cast.
        Value stored = component.isPrimitive() ? value : translation.heap.cast(value, () -> component, branch);
        if (checkBounds(array, index, branch)) {
            return;
        } else if (nodes.get(index) instanceof Node.Constant known) {
            write(array, (int) known.bits(), stored, rows(array, branch));
            return;
        }
        for (int i = 0; i < array.slots.length; i++) {
            write(array, i, stored, logic.and(rows(array, branch), logic.equal(index, nodes.constant(i))));
        }
    }

    /** Returns whether every row throws. */
    private boolean checkBounds(LocalObject array, int index, Branch branch) {
        int outside = translation.heap.checkBounds(index, nodes.constant(array.slots.length), branch);
        return outside == logic.always || array.slots.length == 0;
    }

    /** Returns which of the rows that can see an object are on a branch. */
    private int rows(LocalObject object, Branch branch) {
        return branch.reached == object.reached ? logic.always : branch.reached;
    }

    private void write(LocalObject object, int slot, Value value, int rows) {
        object.slots[slot] = rows == logic.always ? value : translation.merger.select(rows, value, object.slots[slot]);
    }

    private Value zero(Class<?> type) {
        Primitive primitive = Primitive.described(type.descriptorString());
        return primitive == null
                ? translation.heap.read(new Access.Literal(null), "L")
                : new Value.Scalar(nodes.constant(primitive.type, 0));
    }
}
