package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.device.runtime.DeviceLimits;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.List;
import java.util.Optional;

/**
 * The choices that shape a plan's source on a device: a pure function of plan, tuning and device. Whatever decides the
 * order of a row's sum depends on the matrix, the tuning and the device alone, so that fused equals unfused.
 *
 * @param width the rows in a vector, or before a matrix the vectors that share a pass over it
 * @param counters {@link Counters#HOST} also where the plan has no histogram, or counts by cell
 * @param copies how many copies of each private counter there are
 * @param packed whether local counters have 16 bits, two to a word, because those of 32 do not fit
 * @param products the kernel of each matrix
 */
public record Geometry(
        Shape shape, int groupSize, int width, Counters counters, int copies, boolean packed, List<Product> products) {
    private static final int GPU_GROUP_SIZE = 256;
    private static final int CPU_GROUP_SIZE_FOR_LANES = 8;

    /** Four registers of AVX2 doubles: enough independent work to hide the latency of a polynomial. */
    private static final int CPU_WIDTH = 16;

    /** Past this many operations, wide vectors only spill registers and slow the build. */
    private static final int MOST_NODES_FOR_WIDE_VECTORS = 600;

    private static final int CPU_WIDTH_OF_LARGE_BODIES = 4;

    // A cache line of doubles on a CPU, and a memory sector of them on a GPU.
    private static final int CPU_VECTORS = 8;
    private static final int GPU_VECTORS = 4;

    /** More private counters than this fall out of a core's cache. */
    private static final int MOST_PRIVATE_COUNTERS = 1 << 16;

    private static final int COPIES = 4;
    private static final int MOST_COUNTERS_TO_COPY = 1 << 10;

    /** Throws {@link IllegalArgumentException} if the device cannot run the tuning. */
    public static Geometry choose(Plan plan, Tuning tuning, DeviceInfo device, DeviceLimits limits) {
        Shape shape = tuning.shape().orElse(device.kind() == DeviceInfo.Kind.CPU ? Shape.CPU : Shape.GPU);
        int vectors = tuning.vectorWidth().orElse(shape == Shape.CPU ? CPU_VECTORS : GPU_VECTORS);
        int groupSize = groupSize(shape, vectors, tuning, device, limits);
        List<Product> products = plan.matrices().stream()
                .map(matrix -> Product.choose(matrix, shape, groupSize, tuning, device))
                .toList();
        int width = plan.grain().vector() ? vectors : tuning.vectorWidth().orElse(mapWidth(plan, shape));
        Geometry uncounted = new Geometry(shape, groupSize, width, Counters.HOST, 1, false, products);
        Geometry chosen =
                hasHistogram(plan) && !plan.code().grouped() ? uncounted.counting(plan, tuning, limits) : uncounted;
        long local = chosen.localBytes(plan);
        if (local > limits.localMemory()) {
            throw new IllegalArgumentException(tuning + " needs " + local + " bytes of local memory, but "
                    + device.name() + " has " + limits.localMemory());
        }
        return chosen;
    }

    /** Returns the buckets that get a counter in each histogram. */
    static int ring(Plan plan) {
        int span = plan.binnings().stream().mapToInt(Binning::likelySpan).max().orElse(0);
        // At least 8, which keeps what follows the counters aligned.
        return Math.max(Binning.FIRST_BUCKET, Integer.highestOneBit(Math.max(1, span - 1)) << 1);
    }

    public static boolean hasHistogram(Plan plan) {
        return TerminalEpilogue.histograms(plan.last()) > 0;
    }

    /** Returns the words of local memory that hold so many counters. */
    int localWords(int counterSlots) {
        return counters != Counters.LOCAL ? 0 : packed ? counterSlots / 2 : counterSlots;
    }

    /** Returns the local memory that a kernel with these epilogues is given as an argument. */
    long sharedBytes(List<TerminalEpilogue> epilogues, int ring) {
        long most = 0;
        for (TerminalEpilogue epilogue : epilogues) {
            most = Math.max(most, epilogue.localBytes(this, Binning.FIRST_BUCKET + ring));
        }
        return most;
    }

    /** Returns the tuning with these choices filled in; for several matrices, those of the first. */
    public Tuning filledIn(Tuning tuning, Plan plan, int items) {
        Tuning filled = tuning.withShape(shape).withGroupSize(groupSize).withVectorWidth(width);
        if (hasHistogram(plan) && !plan.code().grouped()) {
            filled = filled.withCounters(counters);
        }
        if (!plan.grain().vector()) {
            return filled.withItemsPerWorkItem(items);
        }
        Product first = products.get(0);
        filled = filled.withSpmvKernel(first.kernel());
        filled = first.splits() ? filled.withItemsPerWorkItem(first.tileSteps()) : filled;
        return first.kernel() == SpmvKernel.LANES ? filled.withLanesPerRow(first.lanes()) : filled;
    }

    /** Returns all the local memory of the last pass: its epilogues', and the partial sums of rows that are shared. */
    private long localBytes(Plan plan) {
        boolean lanes = products.stream().anyMatch(product -> product.kernel() == SpmvKernel.LANES);
        long partials = lanes ? (long) groupSize * width * Double.BYTES : 0;
        return partials + sharedBytes(TerminalEpilogue.of(plan, counters != Counters.HOST), ring(plan));
    }

    private Geometry counting(Plan plan, Tuning tuning, DeviceLimits limits) {
        int ring = ring(plan);
        // Leave some local memory to the driver, which may keep a kernel's arguments there.
        long room = limits.localMemory() * 7 / 8;
        boolean tight = withLocalCounters(false).localBytes(plan) > room;
        Counters usual;
        if (shape == Shape.CPU) {
            usual = ring <= MOST_PRIVATE_COUNTERS ? Counters.PRIVATE : Counters.HOST;
        } else {
            usual = withLocalCounters(tight).localBytes(plan) <= room ? Counters.LOCAL : Counters.GLOBAL;
        }
        Counters chosen = tuning.counters().orElse(usual);
        int copied = ring <= MOST_COUNTERS_TO_COPY ? Math.min(COPIES, width) : 1;
        return new Geometry(shape, groupSize, width, chosen, copied, tight && chosen == Counters.LOCAL, products);
    }

    private Geometry withLocalCounters(boolean inPairs) {
        return new Geometry(shape, groupSize, width, Counters.LOCAL, 1, inPairs, products);
    }

    private static int mapWidth(Plan plan, Shape shape) {
        if (shape == Shape.GPU) {
            return 1;
        }
        return plan.code().allBodies().anyMatch(body -> body.usualWork().size() > MOST_NODES_FOR_WIDE_VECTORS)
                ? CPU_WIDTH_OF_LARGE_BODIES
                : CPU_WIDTH;
    }

    private static int groupSize(Shape shape, int vectors, Tuning tuning, DeviceInfo device, DeviceLimits limits) {
        int lanes = tuning.lanesPerRow().orElse(1);
        boolean sharesRows = lanes > 1 || tuning.spmvKernel().equals(Optional.of(SpmvKernel.LANES));
        long usual = shape == Shape.GPU ? GPU_GROUP_SIZE : sharesRows ? CPU_GROUP_SIZE_FOR_LANES : 1;
        long fitting =
                Math.min(limits.maxGroupSize(), limits.localMemory() / (Summary.BYTES + (long) vectors * Double.BYTES));
        int size = tuning.groupSize().orElse(Math.max(lanes, Integer.highestOneBit((int) Math.min(usual, fitting))));
        if (size > limits.maxGroupSize()) {
            throw new IllegalArgumentException(tuning + " needs groups of " + size
                    + " work-items, but the largest that " + device.name() + " runs has " + limits.maxGroupSize());
        }
        if (lanes > size) {
            throw new IllegalArgumentException(tuning + " has more lanes for a row than a group has work-items");
        }
        return size;
    }
}
