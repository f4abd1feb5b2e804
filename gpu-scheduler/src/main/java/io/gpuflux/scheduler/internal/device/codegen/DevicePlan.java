package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Part;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Role;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Grain;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Recurrence;
import io.gpuflux.scheduler.internal.plan.Stage;
import io.gpuflux.scheduler.internal.plan.Terminal;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * All that follows from a plan, a tuning and a device, worked out once for all batches. A <em>pass</em> is the launches
 * that run one body: the first on the input, and each later one on a matrix's rows. It is cached under a weak reference
 * to the plan, so it must not hold the plan.
 */
public final class DevicePlan {
    /** Enough values for a CPU's work-item to be worth waking a core. */
    private static final int CPU_ITEMS = 8192;

    private static final int GPU_ITEMS = 8;

    /** The most bytes in one buffer, which keeps every index in a kernel and in a host view within an int. */
    private static final long LARGEST_BUFFER = 1L << 30;

    /** All that the program's text depends on. The batch's tables are given by their slots. */
    public record Key(Plan.Code code, List<Integer> batchTables, Geometry geometry, int groups) {}

    /**
     * A row block as the kernels take it.
     *
     * @param arrays its arrays on the device, by the names of the kernels' parameters
     */
    public record TiledBlock(RowBlock rows, Product product, int tiles, Map<String, Resident> arrays) {}

    public final Key key;
    public final Grain grain;
    public final Geometry geometry;
    public final Grid grid;
    public final List<Csr> matrices;

    /** The row blocks of each matrix. */
    public final List<List<TiledBlock>> blocks;

    /** The buckets of a histogram that have counters, a power of two. */
    public final int ring;

    /** The values that a work-item takes at least, where there are that many. */
    public final int items;

    public final long largestBuffer;
    public final boolean forcesCounters;

    // By which parts of a batch a second kernel may reduce its rows.
    final boolean reducesCells;
    final boolean reducesPieces;
    final boolean reducesBatches;
    private final boolean packs;

    final StateLayout state;
    final InputLayout input;
    private final OutputLayout uncounted;
    private final OutputLayout counted;
    private final List<Integer> tableSlots;

    public DevicePlan(Plan plan, Tuning tuning, FoundDevice device) {
        grain = plan.grain();
        matrices = plan.matrices();
        geometry = Geometry.choose(plan, tuning, device.info(), device.limits());
        grid = Grid.choose(geometry, tuning, device.info());
        List<Table> tables = plan.captures().tables();
        Map<Boolean, List<Integer>> slots = plan.code()
                .allBodies()
                .flatMap(BodyWriter::lookups)
                .map(Node.Lookup::table)
                .distinct()
                .collect(Collectors.partitioningBy(slot -> tables.get(slot).isPerBatch()));
        tableSlots = Objects.requireNonNull(slots.get(false));
        key = new Key(plan.code(), Objects.requireNonNull(slots.get(true)), geometry, grid.stated());
        ring = Geometry.ring(plan);
        largestBuffer = Math.min(LARGEST_BUFFER, device.limits().maxAllocation());
        blocks = IntStream.range(0, matrices.size()).mapToObj(this::tile).toList();
        state = new StateLayout(plan.code());
        input = new InputLayout(plan.code(), state, key.batchTables());
        uncounted = OutputLayout.of(plan, state, false);
        counted = canCount() ? OutputLayout.of(plan, state, true) : uncounted;
        // A group clears and merges every word of its local counters, so it should count at least as many values.
        int localCounters = geometry.localWords(ring) / geometry.groupSize();
        int usual = geometry.shape() == Shape.CPU ? CPU_ITEMS : GPU_ITEMS;
        items = tuning.itemsPerWorkItem().orElse(Math.max(localCounters, usual));
        forcesCounters = tuning.counters().isPresent();
        reducesCells =
                plan.stages().stream().anyMatch(stage -> stage instanceof Stage.Group group && group.beforehand())
                        && plan.terminals().get(0).mask() == Node.NONE
                        && !tuning.counters().equals(Optional.of(Counters.HOST));
        packs = plan.terminals().stream().anyMatch(Terminal.Survivors.class::isInstance);
        reducesPieces = packs
                || plan.terminals().stream()
                        .anyMatch(terminal -> terminal instanceof Terminal.Stats stats && stats.ofEach());
        reducesBatches = plan.terminals().stream()
                .anyMatch(terminal -> terminal instanceof Terminal.Stats || terminal instanceof Terminal.Count);
    }

    public int lastPass() {
        return matrices.size();
    }

    /** Whether a recurrence comes before a pass's body. */
    public boolean scans(int pass) {
        return key.code().recurrences().containsKey(pass);
    }

    /** Whether a pass's body reads columns, frame after frame. If not, it runs inside the product's kernel. */
    public boolean readsColumns(int pass) {
        return pass == 0 || scans(pass);
    }

    /** Returns the kernel of a pass's recurrence. A GPU has few enough work-items with one for each channel. */
    public Role scan(int pass) {
        return new Role(pass, grain.vector() && geometry.shape() == Shape.GPU ? 1 : geometry.width(), false, Part.SCAN);
    }

    /** Whether the plan has histograms, and kernels that count them. */
    public boolean canCount() {
        return geometry.counters() != Counters.HOST;
    }

    /** Says what second kernels do, for people; nothing if there are none. */
    public List<String> reductions() {
        List<String> lines = new ArrayList<>();
        if (packs) {
            lines.add("then pack the values that are kept, unless the batch is small");
        }
        if (key.code().grouped()) {
            lines.add(
                    reducesCells
                            ? "then count by cell: on the device where that brings back fewer bytes, and otherwise on the host"
                            : "then every row comes back, and is counted by cell on the host");
        } else if (reducesBatches) {
            lines.add("then reduce: on the device where that brings back fewer bytes, and otherwise on the host");
        }
        return lines;
    }

    /** Returns the counters of one histogram: those of the special codes, and the ring. */
    public int counterSlots() {
        return Binning.FIRST_BUCKET + ring;
    }

    /** Whether a kernel that maps rows needs their positions. Before a matrix, kernels work them out. */
    public boolean needsPositions() {
        return !grain.vector() && body(0).usesPosition();
    }

    /** Returns the captured tables that the kernels read, by the names of their parameters. */
    public Map<String, Resident> tables(Captures captures) {
        Map<String, Resident> tables = new TreeMap<>();
        for (int slot : tableSlots) {
            Table table = captures.tables().get(slot);
            int size = table.element().bytes();
            Resident.Fill fill = (chunk, offset) ->
                    table.element().writer(chunk).copy(table.array(), (int) (offset / size), chunk.remaining() / size);
            tables.put(Emitter.table(slot), new Resident(table, "table", table.bytes(), fill));
        }
        return tables;
    }

    /** Returns the tables and the matrices' arrays. One that stands twice in the plan is on the device once. */
    public List<Resident> residents(Captures captures) {
        Set<Resident> all = new LinkedHashSet<>(tables(captures).values());
        blocks.forEach(
                matrix -> matrix.forEach(block -> all.addAll(block.arrays().values())));
        return List.copyOf(all);
    }

    /** Returns the local memory that the last pass is given. */
    public long sharedBytes(boolean counting) {
        return geometry.sharedBytes(output(counting).epilogues(), ring);
    }

    /** Returns the groups for so many values, which work-items take one by one. */
    public long groupsForValues(long values) {
        return grid.groups(Rounding.divideUp(values, (long) items * geometry.groupSize()));
    }

    /** Returns the groups that multiply a row block by so many blocks of vectors. */
    public long groupsForProduct(TiledBlock block, long vectorBlocks) {
        long tiles = vectorBlocks * block.tiles();
        boolean groupForEachTile = block.product().kernel() == SpmvKernel.LANES;
        return grid.groups(groupForEachTile ? tiles : Rounding.divideUp(tiles, geometry.groupSize()));
    }

    Body body(int pass) {
        return key.code().bodies().get(pass);
    }

    Body body(Role role) {
        return switch (role.part()) {
            case BODY -> body(role.pass());
            case SCAN -> recurrence(role.pass()).step();
            case SUMS, CARRY -> sums(role.pass()).body();
        };
    }

    Recurrence recurrence(int pass) {
        return Objects.requireNonNull(key.code().recurrences().get(pass));
    }

    OutputLayout output(boolean counting) {
        return counting ? counted : uncounted;
    }

    List<? extends Epilogue> epilogues(Role role) {
        int pass = role.pass();
        return switch (role.part()) {
            case SUMS, CARRY -> List.of(sums(pass));
            case SCAN ->
                List.of(new ScanEpilogue(
                        recurrence(pass), pass, key.code().arriving(pass).size()));
            case BODY ->
                pass < lastPass()
                        ? List.of(new VectorsEpilogue(body(pass), pass))
                        : output(role.counting()).epilogues();
        };
    }

    /** Returns the parts of a pass that have epilogues. */
    List<Part> parts(int pass) {
        if (!scans(pass)) {
            return List.of(Part.BODY);
        }
        return pass == 0 ? List.of(Part.SCAN, Part.BODY) : List.of(Part.SUMS, Part.SCAN, Part.BODY);
    }

    private SumsEpilogue sums(int pass) {
        return new SumsEpilogue(body(pass - 1).vectorElement(), pass);
    }

    /** Returns the most carries that a row block has for one vector: one for each tile, and one for each group. */
    long mostCarries() {
        return blocks.stream()
                .flatMap(List::stream)
                .filter(block -> block.product().carries())
                .mapToLong(block -> block.tiles() + Rounding.divideUp(block.tiles(), geometry.groupSize()))
                .max()
                .orElse(0);
    }

    private List<TiledBlock> tile(int matrix) {
        Product product = geometry.products().get(matrix);
        Element element = body(matrix).vectorElement();
        return RowBlock.split(matrices.get(matrix), largestBuffer).stream()
                .map(rows -> {
                    int tiles = product.tiles(rows, geometry.groupSize());
                    return new TiledBlock(rows, product, tiles, rows.arrays(element, product, tiles));
                })
                .toList();
    }
}
