package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The form that one batch takes on a device, and the sizes of its buffers. */
public final class BatchLayout {
    /** The {@link #period} of a batch whose positions must be sent as a column. */
    public static final int NO_PERIOD = 0;

    /** Some of a buffer's bytes. */
    public record Range(long start, long bytes) {}

    /** The rows in a kernel's vector, or before a matrix the vectors that share a pass over it. */
    public final int width;

    public final int grains;

    /** The length after which the rows' positions start again. */
    public final int period;

    /** The groups of the last pass. */
    public final long groups;

    public final long inputBytes;
    public final long outputBytes;
    public final Map<String, Long> scratchBytes = new TreeMap<>();

    final DevicePlan plan;
    final OutputLayout output;

    public BatchLayout(DevicePlan plan, boolean counting, int width, int grains, int period) {
        this.plan = plan;
        this.output = plan.output(counting);
        this.width = width;
        this.grains = grains;
        this.period = period;
        groups = plan.grain.vector() ? productGroups() : plan.groupsForValues(grains);
        inputBytes = plan.input.layout.bytes(this);
        outputBytes = output.layout().bytes(this);
        for (int pass = 0; pass <= plan.lastPass(); pass++) {
            for (Epilogue epilogue : plan.epilogues(pass, counting)) {
                epilogue.scratch(this).forEach((name, bytes) -> scratchBytes.merge(name, bytes, Math::max));
            }
        }
        if (plan.grain.vector()) {
            scratchBytes.put("carries", plan.mostCarries() * vectorBlocks() * width * Double.BYTES);
        }
    }

    public boolean counting() {
        return output.counting();
    }

    public long vectorBlocks() {
        return Rounding.divideUp(grains, width);
    }

    /** Returns the kernel arguments that offsets are made of, by name. */
    public Map<String, Object> dimensions() {
        Map<String, Object> arguments = new HashMap<>();
        BufferLayout.DIMENSIONS.forEach(dimension -> arguments.put(dimension.parameter, (int) size(dimension)));
        return arguments;
    }

    public void writeInput(Batch batch, ByteBuffer input) {
        plan.input.write(batch, this, input);
    }

    /** Returns the part of the output that kernels add to, which must start as zeros: the flag, and the counters. */
    public Range zeroed() {
        BufferLayout layout = output.layout();
        return new Range(
                layout.offset(output.flag(), this), output.flag().itemBytes + layout.bytes(Dimension.COUNTERS, this));
    }

    long size(Dimension dimension) {
        return switch (dimension) {
            case ONCE -> 1;
            case INPUT_ROWS -> Rounding.roundUp((long) grains * plan.grain.inputs(), ClTypes.WIDEST);
            case POSITIONS -> period == NO_PERIOD ? size(Dimension.INPUT_ROWS) : 0;
            case OUTPUT_ROWS -> Rounding.roundUp((long) grains * plan.grain.outputs(), ClTypes.WIDEST);
            case COUNTERS -> plan.counterSlots();
            case GROUPS -> groups;
        };
    }

    private long productGroups() {
        return plan.blocks.get(plan.lastPass() - 1).stream()
                .mapToLong(block -> plan.groupsForProduct(block, vectorBlocks()))
                .sum();
    }
}
