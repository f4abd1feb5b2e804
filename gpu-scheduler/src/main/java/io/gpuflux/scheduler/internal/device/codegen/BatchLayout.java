package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.List;

/** The form that one batch takes on a device, and the sizes and offsets that follow. The kernels assume the same. */
public final class BatchLayout {
    // The scratch buffers. Passes write their vectors to the first two in turn.
    public static final int CARRIES = 2;
    public static final int PRIVATE_COUNTERS = 3;

    public static final int BUCKET_BYTES = Double.BYTES + Integer.BYTES;
    private static final int WIDEST = 16;

    public final OutputForm sink;
    public final int width;

    /** The rows that go in, or before a matrix the vectors. */
    public final int units;

    public final long columnBytes;
    public final long inputBytes;

    /** The rows that come out, and that rounded up to whole vectors. */
    public final long samples;

    public final long stride;

    /** The groups of the last pass, each of which leaves a summary. */
    public final long groups;

    public final long outputBytes;
    public final List<Long> scratchBytes;

    /** With {@code positions}, the input has a last column of each row's position. */
    public BatchLayout(Plan plan, DevicePlan on, OutputForm sink, int width, int units, boolean positions) {
        this.sink = sink;
        this.width = width;
        this.units = units;
        boolean vectors = !plan.matrices().isEmpty();
        long rows = vectors ? (long) units * plan.matrices().get(0).columns() : units;
        int widest = positions ? Integer.BYTES : 1;
        for (Element input : plan.inputs()) {
            widest = Math.max(widest, input.bytes());
        }
        columnBytes = Rounding.roundUp(rows, WIDEST) * widest;
        inputBytes = on.key.scalarBytes() + columnBytes * (plan.inputs().size() + (positions ? 1 : 0));
        samples = vectors ? (long) units * plan.outputLength(0) : units;
        stride = Rounding.roundUp(samples, WIDEST);
        groups = vectors ? productGroups(on) : on.groupsForValues(units);
        int columns = plan.binnings().size();
        outputBytes = on.key.flagBytes()
                + switch (sink) {
                    case COUNTS -> on.counterBytes + groups * columns * Geometry.SUMMARY_BYTES;
                    case BUCKETS -> stride * columns * BUCKET_BYTES;
                    default ->
                        stride * (new Ends(plan.last()).output().bytes() + (new Ends(plan.last()).filters() ? 1 : 0));
                };
        Geometry geometry = on.geometry;
        long privateBytes = sink == OutputForm.COUNTS && geometry.counters() == Counters.PRIVATE
                ? groups * geometry.groupSize() * on.counterBytes * geometry.copies()
                : 0;
        scratchBytes = List.of(vectorBytes(plan, 0), vectorBytes(plan, 1), carryBytes(on), privateBytes);
    }

    public long vectorBlocks() {
        return Rounding.divideUp(units, width);
    }

    /** Whether each buffer is within a size, and all within a budget. Staged transfers need a host copy too. */
    public boolean fits(long largestBuffer, long budget, boolean staged) {
        long scratch = 0;
        long largest = Math.max(inputBytes, outputBytes);
        for (long bytes : scratchBytes) {
            scratch += bytes;
            largest = Math.max(largest, bytes);
        }
        return largest <= largestBuffer && (inputBytes + outputBytes) * (staged ? 2 : 1) + scratch <= budget;
    }

    private long productGroups(DevicePlan on) {
        int last = on.blocks.size() - 1;
        return on.blocks.get(last).stream()
                .mapToLong(block -> on.groupsForProduct(on.geometry.products().get(last), block, vectorBlocks()))
                .sum();
    }

    private long vectorBytes(Plan plan, int buffer) {
        long most = 0;
        for (int matrix = buffer; matrix < plan.matrices().size(); matrix += 2) {
            int bytes = plan.bodies().get(matrix).vectorElement().bytes();
            most = Math.max(
                    most, vectorBlocks() * width * plan.matrices().get(matrix).columns() * bytes);
        }
        return most;
    }

    private long carryBytes(DevicePlan on) {
        int groupSize = on.geometry.groupSize();
        long most = 0;
        for (int matrix = 0; matrix < on.blocks.size(); matrix++) {
            Product product = on.geometry.products().get(matrix);
            for (RowBlock block : product.carries() ? on.blocks.get(matrix) : List.<RowBlock>of()) {
                long blockUnits = block.units(product, groupSize);
                most = Math.max(most, blockUnits + Rounding.divideUp(blockUnits, groupSize));
            }
        }
        return most * vectorBlocks() * width * Double.BYTES;
    }
}
