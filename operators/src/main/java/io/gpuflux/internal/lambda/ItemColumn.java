package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Element;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One number that the host reads from each item. Reading never throws: what Java would have thrown shows in a column, and
 * the expression's checks decide whether Java would have got there.
 *
 * @param other the path that {@link Kind#SAME} compares with
 */
public record ItemColumn(Kind kind, ItemPath path, @Nullable ItemPath other) {
    public enum Kind {
        /** A primitive. */
        VALUE,
        /** 1 if an object is null, and otherwise 0. */
        IS_NULL,
        /** 1 if two objects are the same one, and otherwise 0. */
        SAME,
        /** 1 if a call threw or was not made, and otherwise 0. */
        THREW,
        /** The length of an array, or 0 if it is null. */
        LENGTH,
        /** Where an array's entries start in the table that holds them for the whole batch. */
        START
    }

    public ItemColumn(Kind kind, ItemPath path) {
        this(kind, path, null);
    }

    public Element element() {
        return switch (kind) {
            case VALUE -> Primitive.of(path.type()).element();
            case IS_NULL, SAME, THREW -> Element.BYTE;
            case LENGTH, START -> Element.INT;
        };
    }

    /** Returns the element of the table that a {@link Kind#START} column points into. */
    public Element tableElement() {
        return Primitive.of(path.type().getComponentType()).element();
    }

    /** Returns the paths that reading it follows. */
    public Stream<ItemPath> steps() {
        return Stream.concat(path.steps(), other == null ? Stream.empty() : other.steps());
    }

    /** Returns the classes that it keeps loaded. */
    public Stream<Class<?>> classes() {
        return steps().map(ItemPath::type);
    }

    @Override
    public String toString() {
        return meaning() + " (" + element().primitive() + ")";
    }

    private String meaning() {
        return switch (kind) {
            case VALUE -> path + (path instanceof ItemPath.Call ? ", called on the host" : "");
            case IS_NULL -> path + " == null";
            case SAME -> path + " == " + other;
            case THREW -> "whether " + path + " throws";
            case LENGTH -> path + ".length";
            case START -> "where " + path + " starts in the batch's table";
        };
    }
}
