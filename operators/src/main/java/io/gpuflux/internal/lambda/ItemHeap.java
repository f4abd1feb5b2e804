package io.gpuflux.internal.lambda;

import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.BaseStream;

/**
 * Evaluates what a lambda does with its item and the objects inside it. Each object is known by its {@link ItemPath}, and
 * each number that is read becomes a column.
 */
final class ItemHeap {
    /** Calling their methods changes them, so two calls on one path would not give one value. */
    private static final List<Class<?>> CURSORS =
            List.of(Iterator.class, Enumeration.class, BaseStream.class, RandomGenerator.class, Buffer.class);

    private final Translation translation;
    private final Logic logic;
    private final Nodes nodes;
    private final Map<ItemColumn, Integer> columns = new LinkedHashMap<>();

    /** The methods that an earlier attempt failed to inline. */
    private final Set<Method> uninlined;

    ItemHeap(Translation translation, Set<Method> uninlined) {
        this.translation = translation;
        this.logic = translation.logic;
        this.nodes = translation.nodes;
        this.uninlined = uninlined;
    }

    List<ItemColumn> columns() {
        return List.copyOf(columns.keySet());
    }

    int isNull(ItemPath object) {
        return object instanceof ItemPath.Root ? logic.never : flag(new ItemColumn(Kind.IS_NULL, object));
    }

    void checkPresent(ItemPath object, Branch branch) {
        translation.check(branch, isNull(object), details -> new NullPointerException(object + " is null"), List.of());
    }

    int isInstance(ItemPath object, Class<?> type) {
        return logic.not(isNull(as(object, type)));
    }

    ItemPath cast(ItemPath object, Class<?> type, Branch branch) {
        ItemPath cast = as(object, type);
        if (!cast.equals(object)) {
            translation.check(
                    branch,
                    logic.and(logic.not(isNull(object)), isNull(cast)),
                    details -> new ClassCastException(object + " cannot be cast to " + type.getName()),
                    List.of());
        }
        return cast;
    }

    /** Returns whether an object of the item is the same as another, which may be any object but a box. */
    int same(ItemPath object, Value other) {
        if (other instanceof Value.Item item) {
            return object.equals(item.path()) ? logic.always : flag(new ItemColumn(Kind.SAME, object, item.path()));
        } else if (other instanceof Value.Local) {
            return logic.never;
        } else if (translation.heap.holdsNull(other)) {
            return isNull(object);
        } else if (translation.captured.object(translation.heap.present(other)) instanceof Enum<?> constant) {
            ItemPath ofEnum = as(object, constant.getDeclaringClass());
            return logic.and(
                    logic.not(isNull(ofEnum)),
                    logic.equal(translation.heap.ordinal(new Value.Item(ofEnum)), translation.heap.ordinal(other)));
        }
        throw Refusal.onItem("compares " + object + " with an object that is not an enum constant");
    }

    Value field(ItemPath object, Field field, Branch branch) {
        Class<?> owner = field.getDeclaringClass();
        return read(new ItemPath.Member(cast(object, owner, branch), Members.open(field, owner)));
    }

    int length(ItemPath array) {
        return input(new ItemColumn(Kind.LENGTH, array));
    }

    /** A constant index makes a column of its own. For any other, the batch brings all its items' arrays as one table. */
    Value entry(ItemPath array, int index, Branch branch) {
        int outside = translation.heap.checkBounds(index, length(array), branch);
        Class<?> component = array.type().getComponentType();
        if (outside == logic.always) {
            return Value.Opaque.THROWN;
        } else if (nodes.get(index) instanceof Node.Constant known) {
            return read(new ItemPath.Entry(array, (int) known.bits()));
        } else if (!component.isPrimitive()) {
            translation.specialize(List.of(index));
            throw Refusal.onItem("picks an object of " + array + " by an index that varies");
        }
        ItemColumn start = new ItemColumn(Kind.START, array);
        int entry = nodes.lookup(
                nodes.table(Table.standIn(start.tableElement(), array)),
                nodes.select(outside, nodes.constant(0), nodes.apply(Op.ADD, input(start), index)));
        return scalar(component, entry);
    }

    /** Calls an instance method. The receiver, which is not null, is the first argument. */
    Value call(Method declared, List<Value> arguments, Branch branch) {
        ItemPath receiver = cast(((Value.Item) arguments.get(0)).path(), declared.getDeclaringClass(), branch);
        if (receiver.type().isArray() && declared.getName().equals("clone")) {
            // A lambda cannot write to an item's array, so it cannot tell a copy from the original.
            return new Value.Item(receiver);
        }
        Method method = Members.override(declared, receiver.type());
        boolean isQuery = arguments.size() == 1 && method.getReturnType() != void.class;
        List<Value> passed = new ArrayList<>(arguments);
        passed.set(0, new Value.Item(receiver));
        if (isInlinable(method, receiver.type()) && !uninlined.contains(method)) {
            return isQuery
                    ? inlineOrRestart(method, passed, branch)
                    : translation.inliner.inline(method, passed, branch, null);
        } else if (isQuery) {
            return onHost(receiver, method.trySetAccessible() ? method : declared, branch);
        } else if (Members.isJdk(method.getDeclaringClass())) {
            return translation.intrinsics.onObject(declared, passed, branch);
        }
        throw new Refusal(
                "calls " + Members.name(method) + " on " + receiver + ", and a subclass may override it",
                "Make the method or its class final, or use methods that have a result and no arguments, which are called on the host.");
    }

    /** Returns the result of a method of a box or of an enum that cannot throw, such as {@code ordinal}. */
    int neverFailing(ItemPath object, Method method) {
        return ((Value.Scalar) read(new ItemPath.Call(object, Members.open(method, method.getDeclaringClass()))))
                .node();
    }

    private static boolean isInlinable(Method method, Class<?> receiver) {
        boolean fixed = (method.getModifiers() & (Modifier.PRIVATE | Modifier.FINAL)) != 0
                || Modifier.isFinal(receiver.getModifiers());
        return fixed && !Members.isJdk(method.getDeclaringClass());
    }

    /** If anything in the method is refused, the translation starts again, and then calls it on the host. */
    private Value inlineOrRestart(Method method, List<Value> arguments, Branch branch) {
        int before = translation.refusals();
        Value result = translation.attempt(
                method.getReturnType().descriptorString(),
                () -> translation.inliner.inline(method, arguments, branch, null));
        if (translation.refusals() > before) {
            uninlined.add(method);
            throw new Translation.Restart();
        }
        return result;
    }

    private Value onHost(ItemPath receiver, Method method, Branch branch) {
        if (CURSORS.stream().anyMatch(cursor -> cursor.isAssignableFrom(receiver.type()))) {
            throw Refusal.onItem("calls " + Members.name(method) + ", which may change " + receiver);
        }
        Class<?> owner = method.getDeclaringClass();
        ItemPath.Call call = new ItemPath.Call(receiver, Members.open(method, owner));
        if (owner != Enum.class && Primitive.boxedBy(owner) == null) {
            translation.check(branch, flag(new ItemColumn(Kind.THREW, call)), new FailedCall.At(call), List.of());
        }
        return read(call);
    }

    private static ItemPath as(ItemPath object, Class<?> type) {
        return type.isAssignableFrom(object.type()) ? object : new ItemPath.Cast(object, type);
    }

    private Value read(ItemPath path) {
        return path.type().isPrimitive()
                ? scalar(path.type(), input(new ItemColumn(Kind.VALUE, path)))
                : new Value.Item(path);
    }

    private Value scalar(Class<?> type, int node) {
        return new Value.Scalar(type == boolean.class ? logic.asInt(logic.isTrue(node)) : node);
    }

    private int flag(ItemColumn column) {
        return logic.isTrue(input(column));
    }

    private int input(ItemColumn column) {
        return nodes.input(column.element().type(), columns.computeIfAbsent(column, added -> columns.size()));
    }
}
