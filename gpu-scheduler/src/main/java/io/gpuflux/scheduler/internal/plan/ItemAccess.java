package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * The way from an item to a plan's columns, as bytecode, for a back end that reads items inside its own loops. That code has
 * no side effects, and throws only for an item of the wrong class. Any thread may use it.
 */
public interface ItemAccess {
    /** The most bytecode that reading all the columns of an item takes. */
    int MOST_BYTES = 4096;

    /** Some items, which are the rows of a batch, and the way to their columns. */
    @SuppressWarnings("ArrayRecordComponent")
    record Items(Object[] items, ItemAccess access) {}

    /** Returns what writes the code that pushes a column, given its number, of the item in a local variable. */
    IntConsumer writer(HiddenClass<?> into, int item);

    /**
     * Returns the class's instance that was made for a key, for as long as that key is in use. Such a class holds the user's
     * classes, so a back end must not keep it.
     */
    Object instance(Object key, Supplier<?> maker);
}
