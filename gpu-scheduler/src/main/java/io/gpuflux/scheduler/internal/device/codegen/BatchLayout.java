package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Part;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Role;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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
    final @Nullable Chunks chunks;
    final boolean aggregable;

    /** Whether histograms are counted by cell on the device. */
    final boolean talliesCells;

    public BatchLayout(DevicePlan plan, boolean counting, int width, int grains, int period) {
        this(plan, counting, width, grains, period, null, false);
    }

    private BatchLayout(
            DevicePlan plan,
            boolean counting,
            int width,
            int grains,
            int period,
            @Nullable Chunks chunks,
            boolean aggregable) {
        this.chunks = chunks;
        this.aggregable = aggregable;
        this.talliesCells = chunks != null
                && chunks.cells != null
                && (plan.forcesCounters || Counting.paysByCell(grains, chunks.count, plan.counterSlots()));
        this.plan = plan;
        this.output = plan.output(counting);
        this.width = width;
        this.grains = grains;
        this.period = period;
        groups = plan.readsColumns(plan.lastPass()) ? plan.groupsForValues(rows(plan.lastPass())) : productGroups();
        inputBytes = plan.input.layout.bytes(this);
        outputBytes = output.layout().bytes(this);
        for (int pass = 0; pass <= plan.lastPass(); pass++) {
            for (Part part : plan.parts(pass)) {
                for (Epilogue epilogue : plan.epilogues(new Role(pass, width, counting, part))) {
                    epilogue.scratch(this).forEach((name, bytes) -> scratchBytes.merge(name, bytes, Math::max));
                }
            }
        }
        if (plan.grain.vector()) {
            scratchBytes.put("carries", plan.mostCarries() * vectorBlocks() * width * Double.BYTES);
        }
    }

    /** Returns this form with reductions on the device, or just this form if the batch has nothing to reduce. */
    public BatchLayout reducing(Batch batch) {
        Chunks of = Chunks.of(plan, batch);
        return of == null ? this : new BatchLayout(plan, counting(), width, grains, period, of, batch.aggregable());
    }

    /** Returns what is launched after the last pass. */
    public List<Launch> secondKernels() {
        return output.epilogues().stream()
                .flatMap(epilogue -> epilogue.launches(this).stream())
                .toList();
    }

    public boolean counting() {
        return output.counting();
    }

    /** Returns the rows that reach a pass's body. */
    public long rows(int pass) {
        return (long) grains * (plan.grain.vector() ? channels(pass) : 1);
    }

    /** Returns the rows of one frame in a pass. A batch that has no period counts as one frame. */
    public int channels(int pass) {
        if (plan.grain.vector()) {
            return pass == 0 ? plan.grain.inputs() : plan.matrices.get(pass - 1).rows();
        }
        return period == NO_PERIOD ? grains : Math.min(period, grains);
    }

    long paddedRows(int pass) {
        return Rounding.roundUp(rows(pass), ClTypes.WIDEST);
    }

    public long vectorBlocks() {
        return Rounding.divideUp(grains, width);
    }

    /** Returns the kernel arguments that offsets are made of, by name. */
    public Map<String, Object> dimensions() {
        Map<String, Object> arguments = new HashMap<>();
        BufferLayout.DIMENSIONS.forEach(dimension -> arguments.put(dimension.parameter, (int) size(dimension)));
        arguments.put("flagAt", offset(output.flag()));
        return arguments;
    }

    /** Returns the size of the input with the tables that a batch brings, which {@link #inputBytes} leaves out. */
    public long inputBytesWithTables(Batch batch) {
        long[] starts = plan.input.tableStarts(batch, this);
        return starts[starts.length - 1];
    }

    public void writeInput(Batch batch, ByteBuffer input) {
        plan.input.write(batch, this, input);
        plan.state.write(batch, this, input);
    }

    /** Returns the part of the output that kernels add to, which must start as zeros: the flag, and all counters. */
    public Range zeroed() {
        BufferLayout layout = output.layout();
        return new Range(
                layout.start(Dimension.ONCE, this),
                layout.bytes(Dimension.ONCE, this) + layout.bytes(Dimension.COUNTERS, this));
    }

    /** Returns where a section of the output begins. */
    int offset(Section section) {
        return output.layout().offset(section, this);
    }

    /** Returns the bytes of some sections of the output. */
    List<Range> ranges(List<Section> sections) {
        return sections.stream()
                .map(section -> new Range(offset(section), section.itemBytes * size(section.dimension)))
                .toList();
    }

    long size(Dimension dimension) {
        return switch (dimension) {
            case ONCE -> 1;
            case INPUT_ROWS -> Rounding.roundUp((long) grains * plan.grain.inputs(), ClTypes.WIDEST);
            // Twice the widest vector keeps vectors of doubles aligned after fields of floats.
            case CHANNELS -> Rounding.roundUp(mostChannels(), 2 * ClTypes.WIDEST);
            case POSITIONS -> period == NO_PERIOD ? size(Dimension.INPUT_ROWS) : 0;
            case OUTPUT_ROWS -> Rounding.roundUp((long) grains * plan.grain.outputs(), ClTypes.WIDEST);
            case COUNTERS -> plan.counterSlots();
            case GROUPS -> groups;
            case CHUNKS -> chunks == null ? 0 : chunks.count;
            case PACKED_ROWS -> chunks == null ? 0 : size(Dimension.OUTPUT_ROWS);
            case CHUNK_COUNTERS -> talliesCells ? size(Dimension.CHUNKS) * plan.counterSlots() : 0;
            case SORTED_ROWS -> chunks == null ? 0 : chunks.sortedRows();
        };
    }

    private int mostChannels() {
        int most = 0;
        for (int pass : plan.key.code().recurrences().keySet()) {
            most = Math.max(most, channels(pass));
        }
        return most;
    }

    private long productGroups() {
        return plan.blocks.get(plan.lastPass() - 1).stream()
                .mapToLong(block -> plan.groupsForProduct(block, vectorBlocks()))
                .sum();
    }
}
