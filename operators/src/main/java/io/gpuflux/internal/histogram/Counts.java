package io.gpuflux.internal.histogram;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Immutable counts of the non-empty buckets, by ascending index. An <em>entry</em> is a position among them. */
public final class Counts {
    static final Counts NONE = new Builder(0).build();

    private final int[] indexes;
    private final long[] counts;
    private final long total;

    private Counts(int[] indexes, long[] counts) {
        this.indexes = indexes;
        this.counts = counts;
        long sum = 0;
        for (long count : counts) {
            sum = Math.addExact(sum, count);
        }
        this.total = sum;
    }

    /** Takes the non-empty ones of some consecutive buckets. It has no branch on a count, which could not be predicted. */
    static Counts ofDense(int firstIndex, int[] dense) {
        int nonEmpty = nonEmpty(dense);
        int[] indexes = new int[nonEmpty];
        long[] counts = new long[nonEmpty];
        for (int at = 0, entry = 0; entry < nonEmpty; at++) {
            indexes[entry] = firstIndex + at;
            counts[entry] = dense[at];
            entry += -dense[at] >>> 31;
        }
        return new Counts(indexes, counts);
    }

    static int nonEmpty(int[] dense) {
        int nonEmpty = 0;
        for (int count : dense) {
            nonEmpty += -count >>> 31;
        }
        return nonEmpty;
    }

    public int size() {
        return indexes.length;
    }

    public int index(int entry) {
        return indexes[entry];
    }

    public long count(int entry) {
        return counts[entry];
    }

    public long total() {
        return total;
    }

    /** Returns the count of any bucket. */
    public long countAt(int index) {
        int entry = Arrays.binarySearch(indexes, index);
        return entry < 0 ? 0 : counts[entry];
    }

    /** Returns the count of every bucket in a range of indexes, which must include all the non-empty ones. */
    public long[] dense(int firstIndex, int length) {
        long[] dense = new long[length];
        for (int entry = 0; entry < size(); entry++) {
            dense[indexes[entry] - firstIndex] = counts[entry];
        }
        return dense;
    }

    /** Returns how many buckets lie from the first to the last, once made {@link #coarser} by some steps. */
    public int span(int steps) {
        return size() == 0 ? 0 : (indexes[size() - 1] >> steps) - (indexes[0] >> steps) + 1;
    }

    /** Joins each 2^steps neighbouring buckets, which lowers an exponential scale by that many steps, exactly. */
    public Counts coarser(int steps) {
        if (steps == 0) {
            return this;
        }
        Builder joined = new Builder(size());
        for (int entry = 0; entry < size(); entry++) {
            joined.add(indexes[entry] >> steps, counts[entry]);
        }
        return joined.build();
    }

    Counts plus(Counts other) {
        if (size() == 0 || other.size() == 0) {
            return size() == 0 ? other : this;
        }
        Builder sum = new Builder(size() + other.size());
        int mine = 0;
        int theirs = 0;
        while (mine < size() || theirs < other.size()) {
            if (theirs == other.size() || (mine < size() && indexes[mine] <= other.indexes[theirs])) {
                sum.add(indexes[mine], counts[mine]);
                mine++;
            } else {
                sum.add(other.indexes[theirs], other.counts[theirs]);
                theirs++;
            }
        }
        return sum.build();
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Counts other
                && Arrays.equals(indexes, other.indexes)
                && Arrays.equals(counts, other.counts);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(indexes) + Arrays.hashCode(counts);
    }

    /** Takes counts by indexes that never descend. Those of one index add up, and zeros are left out. */
    static final class Builder {
        private final int[] indexes;
        private final long[] counts;
        private int size;

        Builder(int capacity) {
            indexes = new int[capacity];
            counts = new long[capacity];
        }

        Builder add(int index, long count) {
            if (size > 0 && indexes[size - 1] == index) {
                counts[size - 1] = Math.addExact(counts[size - 1], count);
            } else if (count != 0) {
                indexes[size] = index;
                counts[size++] = count;
            }
            return this;
        }

        Counts build() {
            return size == indexes.length
                    ? new Counts(indexes, counts)
                    : new Counts(Arrays.copyOf(indexes, size), Arrays.copyOf(counts, size));
        }
    }
}
