package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One thread's working arrays, kept from batch to batch within a budget. What they hold is left as it was. */
final class Scratch {
    static final long BUDGET_BYTES = 32L << 20;

    /** Arrays for different uses can be live at once. */
    enum Use {
        SURVIVORS,
        STRAYS,
        VECTORS,
        OTHER_VECTORS
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Shelf(Object[] arrays, int length, long bytes) {}

    private record Key(Use use, Element element) {}

    private final Map<Key, Shelf> shelves = new HashMap<>();

    Object array(Use use, Element element, int length) {
        return arrays(use, element, 1, length)[0];
    }

    /** Returns at least so many arrays of at least this length. */
    Object[] arrays(Use use, Element element, int count, int length) {
        Key key = new Key(use, element);
        Shelf shelf = shelves.get(key);
        if (shelf != null && shelf.arrays.length >= count && shelf.length >= length) {
            return shelf.arrays;
        }
        Object[] arrays = new Object[count];
        Arrays.setAll(arrays, i -> element.newArray(length));
        shelves.put(key, new Shelf(arrays, length, (long) count * length * element.bytes()));
        return arrays;
    }

    /** Lets go of everything if it is over the budget. */
    void trim() {
        if (bytes() > BUDGET_BYTES) {
            shelves.clear();
        }
    }

    long bytes() {
        long bytes = 0;
        for (Shelf shelf : shelves.values()) {
            bytes += shelf.bytes;
        }
        return bytes;
    }
}
