package io.gpuflux.internal.lambda;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.stream.Stream;

/** The way from an item to an object or a number inside it. Equal paths give the same value for any item. */
public sealed interface ItemPath {
    /** Returns the declared type of the value, which may be of a subclass. */
    Class<?> type();

    /** A path that goes on from another. If that one's value is null, so is this one's, or it is 0. */
    sealed interface Step extends ItemPath {
        ItemPath owner();
    }

    /** Returns the steps that lead here, the last first, and then the item. */
    default Stream<ItemPath> steps() {
        return Stream.concat(
                Stream.of(this), this instanceof Step step ? step.owner().steps() : Stream.empty());
    }

    /** The item itself, which is never null. */
    record Root(Class<?> type) implements ItemPath {
        @Override
        public String toString() {
            return "item";
        }
    }

    /** A field that has been made accessible. */
    record Member(ItemPath owner, Field field) implements Step {
        @Override
        public Class<?> type() {
            return field.getType();
        }

        @Override
        public String toString() {
            return owner + "." + field.getName() + (field.getDeclaringClass().isRecord() ? "()" : "");
        }
    }

    /** An accessible method with no arguments, which is called on the host. */
    record Call(ItemPath owner, Method method) implements Step {
        @Override
        public Class<?> type() {
            return method.getReturnType();
        }

        @Override
        public String toString() {
            return owner + "." + method.getName() + "()";
        }
    }

    /** An array's entry, or null or 0 if the array is too short. */
    record Entry(ItemPath owner, int index) implements Step {
        @Override
        public Class<?> type() {
            return owner.type().getComponentType();
        }

        @Override
        public String toString() {
            return owner + "[" + index + "]";
        }
    }

    /** The same object if it is an instance of a class, and otherwise null. */
    record Cast(ItemPath owner, Class<?> type) implements Step {
        @Override
        public String toString() {
            return "(" + owner + " as " + type.getSimpleName() + ")";
        }
    }
}
