package io.gpuflux.internal.aggregate;

import java.util.Arrays;

/**
 * Numbers pairs of a key and a slot in the order in which they come. It is for one thread.
 *
 * <p>It is a hash table that may forget. A pair that finds no place within a few probes takes another's, which then gets
 * a second number. Two cells of one key are merged later like any others, so keys with equal hashes cannot make it slow.
 */
final class CellTable {
    private static final int MOST_PROBES = 8;
    private static final int FIRST_CELLS = 64;

    /** Most lookups should end at their first probe, since a second one is a branch that no processor predicts. */
    private static final int PLACES_FOR_A_CELL = 16;

    /** Past this the table is out of the cache, and a miss there costs more than a probe. */
    private static final int MOST_SPARSE_PLACES = 1 << 15;

    private static final int GOLDEN = 0x9E3779B9;

    /** One more than the cell in each place, or 0 where it is free. */
    private int[] places = new int[FIRST_CELLS * PLACES_FOR_A_CELL];

    private Object[] keys = new Object[FIRST_CELLS];

    /** Each cell's slot in the high half, and its key's hash in the low. */
    private long[] tags = new long[FIRST_CELLS];

    private int size;

    int size() {
        return size;
    }

    Object[] keys() {
        return keys;
    }

    int slot(int cell) {
        return (int) (tags[cell] >>> Integer.SIZE);
    }

    @SuppressWarnings("ReferenceEquality") // Keys are mostly the very same objects, and equals is a call.
    int cellOf(Object key, int slot) {
        long tag = (long) slot << Integer.SIZE | Integer.toUnsignedLong(key.hashCode());
        int cell = places[home(tag)] - 1;
        return cell >= 0 && tags[cell] == tag && keys[cell] == key ? cell : search(key, tag);
    }

    private int search(Object key, long tag) {
        int place = home(tag);
        for (int probe = 1; places[place] != 0; probe++) {
            int cell = places[place] - 1;
            if (tags[cell] == tag && key.equals(keys[cell])) {
                return cell;
            } else if (probe == MOST_PROBES) {
                break;
            }
            place = (place + 1) & (places.length - 1);
        }
        keys[size] = key;
        tags[size] = tag;
        places[place] = ++size;
        if (size == keys.length) {
            grow();
        }
        return size - 1;
    }

    private int home(long tag) {
        int hash = ((int) tag + (int) (tag >>> Integer.SIZE) * GOLDEN) * GOLDEN;
        return hash >>> Integer.numberOfLeadingZeros(places.length - 1);
    }

    private void grow() {
        keys = Arrays.copyOf(keys, 2 * size);
        tags = Arrays.copyOf(tags, 2 * size);
        places = new int[Math.max(2 * keys.length, Math.min(MOST_SPARSE_PLACES, keys.length * PLACES_FOR_A_CELL))];
        for (int cell = 0; cell < size; cell++) {
            int place = home(tags[cell]);
            for (int probe = 1; probe < MOST_PROBES && places[place] != 0; probe++) {
                place = (place + 1) & (places.length - 1);
            }
            places[place] = cell + 1;
        }
    }
}
