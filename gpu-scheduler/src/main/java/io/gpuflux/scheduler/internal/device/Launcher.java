package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan.TiledBlock;
import io.gpuflux.scheduler.internal.device.codegen.Geometry;
import io.gpuflux.scheduler.internal.device.codegen.Launch;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Part;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Role;
import io.gpuflux.scheduler.internal.device.codegen.RowBlock;
import io.gpuflux.scheduler.internal.device.codegen.VectorsEpilogue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRun;
import io.gpuflux.scheduler.internal.device.runtime.LocalMemory;
import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Queues one batch's kernels. Each is given the arguments that its text names. Nothing here waits. */
final class Launcher {
    private final DevicePlan plan;
    private final ProgramSource source;
    private final BatchLayout layout;
    private final DeviceRun run;
    private final Map<String, Object> arguments;

    Launcher(DevicePlan plan, ProgramSource source, BatchLayout layout, DeviceRun run) {
        this.plan = plan;
        this.source = source;
        this.layout = layout;
        this.run = run;
        this.arguments = layout.dimensions();
    }

    /** Returns a line for each launch of a full batch. */
    static List<String> describe(DevicePlan plan, boolean hasHistogram) {
        return Stream.concat(passes(plan, hasHistogram).stream(), plan.reductions().stream())
                .toList();
    }

    private static List<String> passes(DevicePlan plan, boolean hasHistogram) {
        Geometry geometry = plan.geometry;
        String counted = hasHistogram && !plan.key.code().grouped() ? ", counters " + geometry.counters() : "";
        List<String> lines = new ArrayList<>();
        for (int pass = 0; pass <= plan.lastPass(); pass++) {
            boolean last = pass == plan.lastPass();
            if (pass > 0) {
                lines.addAll(products(plan, pass, last && !plan.scans(pass) ? counted : ""));
            }
            if (plan.scans(pass)) {
                lines.add("scan, " + plan.scan(pass).width() + " channels at a time");
            }
            if (plan.readsColumns(pass)) {
                lines.add(
                        last
                                ? "map, " + geometry.width() + " at a time" + counted
                                : "map and interleave, " + geometry.width() + " vectors abreast");
            }
        }
        return lines;
    }

    private static List<String> products(DevicePlan plan, int pass, String counted) {
        List<String> lines = new ArrayList<>();
        for (TiledBlock block : plan.blocks.get(pass - 1)) {
            int firstRow = block.rows().firstRow();
            String rows = "rows " + firstRow + " to " + (firstRow + block.rows().rows() - 1);
            if (block.product().carries()) {
                lines.add("carries of " + rows);
            }
            lines.add((plan.scans(pass) ? "spmv of " : "spmv and map of ") + rows + ": " + block.product() + ", up to "
                    + plan.groupsForProduct(block, Integer.MAX_VALUE) + " groups of " + plan.geometry.groupSize()
                    + counted);
        }
        return lines;
    }

    void launch(Batch batch) {
        arguments.put("in", run.inputBuffer());
        arguments.put("out", run.outputBuffer());
        arguments.put("shared", new LocalMemory(plan.sharedBytes(layout.counting())));
        arguments.put("ring", plan.ring);
        layout.scratchBytes.keySet().forEach(name -> arguments.put(name, run.scratch(name)));
        bind(plan.tables(batch.captures()));
        arguments.putAll(Map.of("vectors", layout.grains, "frames", batch.pieces(), "first", batch.offset()));
        for (int pass = 0; pass <= plan.lastPass(); pass++) {
            if (pass > 0) {
                multiply(pass);
            }
            if (plan.scans(pass)) {
                scan(pass);
            }
            if (plan.readsColumns(pass)) {
                map(pass);
            }
        }
        for (Launch second : layout.secondKernels()) {
            Object[] values = Stream.concat(
                            Stream.of("in", "out", "shared").map(arguments::get), second.arguments().stream())
                    .toArray();
            run.launch(second.kernel(), second.groups(), plan.geometry.groupSize(), values);
        }
    }

    private void scan(int pass) {
        Role role = plan.scan(pass);
        arguments.put("channels", layout.channels(pass));
        long tasks = Rounding.divideUp(layout.channels(pass), role.width());
        enqueue(role, plan.grid.groups(Rounding.divideUp(tasks, plan.geometry.groupSize())));
    }

    private void map(int pass) {
        int period = plan.grain.vector() ? layout.channels(pass) : layout.period;
        arguments.putAll(Map.of("rows", (int) layout.rows(pass), "columns", layout.channels(pass), "period", period));
        arguments.put("firstGroup", 0);
        launchBody(pass, plan.groupsForValues(layout.rows(pass)));
    }

    private void multiply(int pass) {
        Csr matrix = plan.matrices.get(pass - 1);
        arguments.put("xs", run.scratch(VectorsEpilogue.buffer(pass - 1)));
        arguments.putAll(Map.of("columns", matrix.columns(), "allRows", matrix.rows()));
        int firstGroup = 0;
        for (TiledBlock block : plan.blocks.get(pass - 1)) {
            RowBlock rows = block.rows();
            bind(block.arrays());
            arguments.putAll(Map.of("firstRow", rows.firstRow(), "rows", rows.rows(), "tiles", block.tiles()));
            arguments.put("firstGroup", firstGroup);
            if (block.product().carries()) {
                long wanted = layout.vectorBlocks() * Rounding.divideUp(block.tiles(), plan.geometry.groupSize());
                enqueue(new Role(pass, layout.width, false, Part.CARRY), plan.grid.groups(wanted));
            }
            long groups = plan.groupsForProduct(block, layout.vectorBlocks());
            if (plan.scans(pass)) {
                enqueue(new Role(pass, layout.width, false, Part.SUMS), groups);
            } else {
                launchBody(pass, groups);
            }
            firstGroup += (int) groups;
        }
    }

    private void launchBody(int pass, long groups) {
        boolean last = pass == plan.lastPass();
        if (!last) {
            arguments.put("nextVectors", run.scratch(VectorsEpilogue.buffer(pass)));
        }
        enqueue(new Role(pass, layout.width, last && layout.counting(), Part.BODY), groups);
    }

    private void bind(Map<String, Resident> residents) {
        residents.forEach((name, resident) -> arguments.put(name, run.resident(resident)));
    }

    private void enqueue(Role role, long groups) {
        ProgramSource.Kernel kernel = source.kernel(role);
        Object[] values = new Object[kernel.parameters().size()];
        for (int i = 0; i < values.length; i++) {
            String name = kernel.parameters().get(i);
            values[i] = Objects.requireNonNull(arguments.get(name), name);
        }
        run.launch(kernel.name(), groups, plan.geometry.groupSize(), values);
    }
}
