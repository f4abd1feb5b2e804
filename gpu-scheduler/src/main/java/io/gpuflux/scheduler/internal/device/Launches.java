package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.Geometry;
import io.gpuflux.scheduler.internal.device.codegen.OutputForm;
import io.gpuflux.scheduler.internal.device.codegen.Product;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource;
import io.gpuflux.scheduler.internal.device.codegen.RowBlock;
import io.gpuflux.scheduler.internal.device.runtime.Buffer;
import io.gpuflux.scheduler.internal.device.runtime.Execution;
import io.gpuflux.scheduler.internal.device.runtime.LocalMemory;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.ArrayList;
import java.util.List;

/** Queues one batch's kernels, with the arguments that their skeletons declare. Nothing here waits. */
record Launches(Plan plan, DevicePlan on, ProgramSource source, BatchLayout footprint, Execution run) {
    /** Returns a line for each launch of a full batch. */
    static List<String> describe(Plan plan, DevicePlan on) {
        Geometry geometry = on.geometry;
        String counted = plan.binnings().isEmpty() ? "" : ", counters " + geometry.counters();
        if (plan.matrices().isEmpty()) {
            return List.of("map, " + geometry.width() + " at a time" + counted);
        }
        List<String> lines = new ArrayList<>(List.of("map and interleave, " + geometry.width() + " vectors abreast"));
        for (int matrix = 0; matrix < on.blocks.size(); matrix++) {
            Product product = geometry.products().get(matrix);
            for (RowBlock block : on.blocks.get(matrix)) {
                String rows = "rows " + block.firstRow() + " to " + (block.firstRow() + block.rows() - 1);
                if (product.carries()) {
                    lines.add("carries of " + rows);
                }
                lines.add("spmv and map of " + rows + ": " + product + ", up to "
                        + on.groupsForProduct(product, block, Integer.MAX_VALUE) + " groups of " + geometry.groupSize()
                        + (matrix == on.blocks.size() - 1 ? counted : ""));
            }
        }
        return lines;
    }

    void map(int period, int firstPosition) {
        launch(0, footprint.groups, 0, List.of(footprint.units, (int) footprint.columnBytes, period, firstPosition));
    }

    void products() {
        int columns = plan.matrices().get(0).columns();
        long groups = on.groupsForValues((long) footprint.units * columns);
        launch(0, groups, 0, List.of(footprint.units, columns, (int) footprint.columnBytes));
        int resident = plan.captures().tables().size();
        for (int pass = 1; pass < plan.bodies().size(); pass++) {
            long firstGroup = 0;
            for (RowBlock block : on.blocks.get(pass - 1)) {
                firstGroup += product(pass, block, resident, firstGroup);
                resident += RowBlock.ARRAYS;
            }
        }
    }

    /** Returns the groups launched. */
    private long product(int pass, RowBlock block, int firstResident, long firstGroup) {
        Product product = on.geometry.products().get(pass - 1);
        int groupSize = on.geometry.groupSize();
        int units = block.units(product, groupSize);
        Csr matrix = block.matrix();
        List<Object> arguments = new ArrayList<>();
        for (int array = 0; array < RowBlock.ARRAYS; array++) {
            arguments.add(run.resident(firstResident + array));
        }
        arguments.addAll(List.of(vectors(pass - 1), run.scratch(BatchLayout.CARRIES), footprint.units));
        arguments.addAll(List.of(matrix.columns(), matrix.rows(), block.firstRow(), block.rows(), units));
        if (product.carries()) {
            long groups = on.grid.groups(footprint.vectorBlocks() * Rounding.divideUp(units, groupSize));
            run.launch(source.carryKernel(pass, footprint.width), groups, groupSize, arguments.toArray());
        }
        long groups = on.groupsForProduct(product, block, footprint.vectorBlocks());
        launch(pass, groups, firstGroup, arguments);
        return groups;
    }

    private void launch(int pass, long groups, long firstGroup, List<Object> own) {
        OutputForm sink = pass == plan.matrices().size() ? footprint.sink : OutputForm.VECTORS;
        long sharedBytes = sink == OutputForm.COUNTS ? on.geometry.sharedBytes(plan) : Long.BYTES;
        List<Object> arguments = new ArrayList<>(List.of(
                run.inputBuffer(),
                run.outputBuffer(),
                sink == OutputForm.VECTORS ? vectors(pass) : run.scratch(BatchLayout.PRIVATE_COUNTERS),
                new LocalMemory(sharedBytes),
                (int) footprint.stride,
                on.ring,
                (int) firstGroup));
        arguments.addAll(own);
        on.tableSlots.get(pass).forEach(slot -> arguments.add(run.resident(slot)));
        run.launch(source.kernel(pass, footprint.width, sink), groups, on.geometry.groupSize(), arguments.toArray());
    }

    private Buffer vectors(int pass) {
        return run.scratch(pass % 2);
    }
}
