package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.ArrayList;
import java.util.List;

/** All that follows from a plan, a tuning and a device, worked out once for all batches. It does not hold the plan. */
public final class DevicePlan {
    /** Enough values for a CPU's work-item to be worth waking a core. */
    private static final int CPU_ITEMS = 8192;

    private static final int GPU_ITEMS = 8;

    public final Geometry geometry;
    public final ProgramWriter.Key key;
    public final int ring;
    public final long counterBytes;
    public final long largestBuffer;

    /** The row blocks of each matrix. */
    public final List<List<RowBlock>> blocks;

    /** The tables by slot, and then the arrays of each row block in turn. */
    public final List<Resident> residents;

    /** The table slots of each body. */
    public final List<List<Integer>> tableSlots;

    /** The values that a work-item takes at least, where there are that many. */
    public final int items;

    public final boolean forcesCounters;

    public final Grid grid;

    public DevicePlan(Plan plan, Tuning tuning, FoundDevice device) {
        geometry = Geometry.choose(plan, tuning, device.info(), device.limits());
        grid = Grid.choose(geometry, tuning, device.info());
        key = new ProgramWriter.Key(
                plan.code(),
                geometry,
                grid.stated(),
                (int) Rounding.roundUp((long) plan.captures().scalarCount() * Long.BYTES, Sizes.ALIGNMENT),
                plan.canFail() ? Sizes.ALIGNMENT : 0);
        ring = Geometry.ring(plan);
        counterBytes = Geometry.counterBytes(plan);
        largestBuffer = Math.min(Sizes.LARGEST_BUFFER, device.limits().maxAllocation());
        blocks = plan.matrices().stream()
                .map(matrix -> RowBlock.split(matrix, largestBuffer))
                .toList();
        residents = residents(plan);
        tableSlots = plan.bodies().stream().map(BodyCode::tableSlots).toList();
        boolean cpu = geometry.shape() == Shape.CPU;
        // A group clears and merges all its local counters, so it should count at least as many values.
        int localCounters = geometry.counters() == Tuning.Counters.LOCAL ? ring / geometry.groupSize() : 0;
        items = tuning.itemsPerWorkItem().orElse(Math.max(localCounters, cpu ? CPU_ITEMS : GPU_ITEMS));
        forcesCounters = tuning.counters().isPresent();
    }

    /** Returns the groups for so many values, which work-items take one by one. */
    public long groupsForValues(long values) {
        return grid.groups(Rounding.divideUp(values, (long) items * geometry.groupSize()));
    }

    /** Returns the groups that multiply a row block by so many blocks of vectors. */
    public long groupsForProduct(Product product, RowBlock block, long vectorBlocks) {
        long units = vectorBlocks * block.units(product, geometry.groupSize());
        boolean unitsAreGroups = product.kernel() == Tuning.SpmvKernel.LANES;
        return grid.groups(unitsAreGroups ? units : Rounding.divideUp(units, geometry.groupSize()));
    }

    private List<Resident> residents(Plan plan) {
        List<Resident> all = new ArrayList<>();
        for (Table table : plan.captures().tables()) {
            all.add(new Resident(
                    table,
                    "table",
                    (long) table.length() * table.element().bytes(),
                    buffer -> table.element().writer(buffer).copy(table.array(), 0, table.length())));
        }
        for (int matrix = 0; matrix < blocks.size(); matrix++) {
            Element element = plan.bodies().get(matrix).vectorElement();
            for (RowBlock block : blocks.get(matrix)) {
                all.addAll(block.residents(element, geometry.products().get(matrix), geometry.groupSize()));
            }
        }
        return List.copyOf(all);
    }
}
