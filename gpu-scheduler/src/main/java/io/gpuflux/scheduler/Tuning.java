package io.gpuflux.scheduler;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Overrides for how OpenCL kernels are shaped and fed. Immutable. A knob that is not set is chosen from the device and the
 * work, and {@code explain} shows the choice. The JVM back end ignores all of them.
 *
 * <p>A tuning never changes a histogram's counts. It can change the order of spmv's sums, and so their last bits. One
 * that a device cannot run is refused with an {@link IllegalArgumentException} that names the device's limit.
 */
public final class Tuning {
    /** How work is laid over work-items. Either shape is right on every device. */
    public enum Shape {
        /** A few work-items, each on a contiguous span, in explicit vectors. */
        CPU,
        /** Many scalar work-items with coalesced access. */
        GPU
    }

    /** Where a histogram's counters live while a batch is counted. */
    public enum Counters {
        /** Each work-item has its own, with no atomics. Usual on a CPU. */
        PRIVATE,
        /** In local memory, merged once for each work-group. Usual on a GPU. */
        LOCAL,
        /** In global memory, with atomics. */
        GLOBAL,
        /** The kernel returns each value's bucket, and the host counts. */
        HOST
    }

    /** How a sparse matrix is laid over work-items. */
    public enum SpmvKernel {
        /** One work-item sums a whole row. */
        ROW,
        /** Several work-items, up to a whole group, share each row. */
        LANES,
        /** Rows plus entries are split evenly, whatever the lengths of the rows. */
        MERGE
    }

    private enum Knob {
        SHAPE("shape"),
        GROUP_SIZE("groupSize"),
        ITEMS_PER_WORK_ITEM("itemsPerWorkItem"),
        VECTOR_WIDTH("vectorWidth"),
        COUNTERS("counters"),
        SPMV_KERNEL("spmvKernel"),
        LANES_PER_ROW("lanesPerRow"),
        WORKERS("workers");

        private final String label;

        Knob(String label) {
            this.label = label;
        }
    }

    private static final Tuning DEFAULTS = new Tuning(new EnumMap<>(Knob.class));
    private static final int MAX_VECTOR_WIDTH = 16;
    private static final int MAX_WORKERS = 64;
    private static final int MAX_SIZE = 1 << 24;

    private final Map<Knob, Object> knobs;

    private Tuning(Map<Knob, Object> knobs) {
        this.knobs = knobs;
    }

    /** Returns the tuning with no knob set. */
    public static Tuning defaults() {
        return DEFAULTS;
    }

    /** Returns a copy that forces a kernel shape. */
    public Tuning withShape(Shape shape) {
        return with(Knob.SHAPE, shape);
    }

    /** Returns a copy with this many work-items in a group: a power of two. */
    public Tuning withGroupSize(int workItems) {
        return withPowerOfTwo(Knob.GROUP_SIZE, workItems, MAX_SIZE);
    }

    /** Returns a copy that gives each work-item about this many values, or rows plus entries of a matrix. */
    public Tuning withItemsPerWorkItem(int items) {
        if (items < 1 || items > MAX_SIZE) {
            throw new IllegalArgumentException("itemsPerWorkItem must be from 1 to " + MAX_SIZE + ", not " + items);
        }
        return with(Knob.ITEMS_PER_WORK_ITEM, items);
    }

    /**
     * Returns a copy whose work-items take 1, 2, 4, 8 or 16 values at a time. For spmv, this is the number of vectors
     * that share one pass over the matrix.
     */
    public Tuning withVectorWidth(int lanes) {
        return withPowerOfTwo(Knob.VECTOR_WIDTH, lanes, MAX_VECTOR_WIDTH);
    }

    /** Returns a copy that forces where a histogram's counters live. */
    public Tuning withCounters(Counters counters) {
        return with(Knob.COUNTERS, counters);
    }

    /** Returns a copy that forces an spmv kernel. */
    public Tuning withSpmvKernel(SpmvKernel kernel) {
        return with(Knob.SPMV_KERNEL, kernel);
    }

    /** Returns a copy in which this many work-items, a power of two, share a row in {@link SpmvKernel#LANES}. */
    public Tuning withLanesPerRow(int workItems) {
        return withPowerOfTwo(Knob.LANES_PER_ROW, workItems, MAX_SIZE);
    }

    /**
     * Returns a copy under which each OpenCL device runs up to this many of a stream's batches at once, from 1 to 64. Each
     * has a thread, which copies it to the device and back.
     */
    public Tuning withWorkers(int workers) {
        if (workers < 1 || workers > MAX_WORKERS) {
            throw new IllegalArgumentException("workers must be from 1 to " + MAX_WORKERS + ", not " + workers);
        }
        return with(Knob.WORKERS, workers);
    }

    /** Returns the kernel shape, if set. */
    public Optional<Shape> shape() {
        return get(Knob.SHAPE, Shape.class);
    }

    /** Returns the work-items in a group, if set. */
    public OptionalInt groupSize() {
        return getInt(Knob.GROUP_SIZE);
    }

    /** Returns the items for each work-item, if set. */
    public OptionalInt itemsPerWorkItem() {
        return getInt(Knob.ITEMS_PER_WORK_ITEM);
    }

    /** Returns the vector width, if set. */
    public OptionalInt vectorWidth() {
        return getInt(Knob.VECTOR_WIDTH);
    }

    /** Returns where counters live, if set. */
    public Optional<Counters> counters() {
        return get(Knob.COUNTERS, Counters.class);
    }

    /** Returns the spmv kernel, if set. */
    public Optional<SpmvKernel> spmvKernel() {
        return get(Knob.SPMV_KERNEL, SpmvKernel.class);
    }

    /** Returns the work-items that share a row, if set. */
    public OptionalInt lanesPerRow() {
        return getInt(Knob.LANES_PER_ROW);
    }

    /** Returns the batches of a stream that a device runs at once, if set. */
    public OptionalInt workers() {
        return getInt(Knob.WORKERS);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tuning tuning && knobs.equals(tuning.knobs);
    }

    @Override
    public int hashCode() {
        return knobs.hashCode();
    }

    @Override
    public String toString() {
        return "Tuning"
                + Arrays.toString(knobs.entrySet().stream()
                        .map(knob -> knob.getKey().label + "=" + knob.getValue())
                        .toArray());
    }

    private Tuning withPowerOfTwo(Knob knob, int value, int limit) {
        if (value < 1 || value > limit || Integer.bitCount(value) != 1) {
            throw new IllegalArgumentException(
                    knob.label + " must be a power of two from 1 to " + limit + ", not " + value);
        }
        return with(knob, value);
    }

    private Tuning with(Knob knob, Object value) {
        Map<Knob, Object> changed = new EnumMap<>(Knob.class);
        changed.putAll(knobs);
        changed.put(knob, Objects.requireNonNull(value, knob.label));
        return new Tuning(changed);
    }

    private <T> Optional<T> get(Knob knob, Class<T> type) {
        return Optional.ofNullable(type.cast(knobs.get(knob)));
    }

    private OptionalInt getInt(Knob knob) {
        return knobs.get(knob) instanceof Integer value ? OptionalInt.of(value) : OptionalInt.empty();
    }
}
