package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Computation;
import io.gpuflux.scheduler.internal.jvm.codegen.Computation.Source;
import io.gpuflux.scheduler.internal.jvm.codegen.Counters;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopCode;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.jvm.codegen.Lowering;
import io.gpuflux.scheduler.internal.jvm.codegen.Schedule;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Terminal;
import io.gpuflux.scheduler.internal.support.TaskQueue;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A body's loops: scalar ones, and vector ones that race them. It refers to no data, and any thread may use it. */
final class CompiledBody {
    /** A vector form has a loop for every few nodes, and past this the JIT would be busy for too long. */
    private static final int MOST_VECTOR_NODES = 4000;

    /** Lookups run a row at a time. Between so many, as in a forest of trees, vector loops gain less than they cost. */
    private static final int MOST_VECTOR_LOOKUPS = 96;

    /** With fewer rows, starting many small loops costs more than vectors save. */
    private static final int FEWEST_VECTOR_ROWS = 64;

    /** With more work for each column, copying it out of the items costs little, and lets vectors load it. */
    private static final int MOST_WORK_FOR_A_COLUMN = 16;

    // A race is timed over stretches of so many rows, so that the clock and the lock cost nothing.
    private static final int LEADER_ROWS = 32 * Block.MOST_ROWS;
    private static final int TRIAL_ROWS = 4 * Block.MOST_ROWS;

    private static final Executor GENERATOR = new TaskQueue("jvm-compiler", 1);

    final Body body;

    private final List<Element> columns;
    private final Computation computation;
    private final int[] resultNodes;
    private final Lazy<Schedule> plain;
    private final @Nullable Lazy<Schedule> vector;
    private final Lazy<CompiledBody> counting;
    private final Lazy<CompiledBody> transposed;
    private final Lazy<CompiledBody> overItems;
    private final boolean readsMostly;
    private final Race race = new Race();

    /** Generates nothing yet. With no vector form, the plain one always runs. */
    CompiledBody(
            Body body,
            List<Element> columns,
            LoopForm plain,
            @Nullable LoopForm vector,
            Function<LoopCode, Loop> generator) {
        this(body, columns, plain, vector, generator, Source.COLUMNS, false);
    }

    private CompiledBody(
            Body body,
            List<Element> columns,
            LoopForm plain,
            @Nullable LoopForm vector,
            Function<LoopCode, Loop> generator,
            Source source,
            boolean counts) {
        this.body = body;
        this.columns = columns;
        computation = computation(body, source, counts);
        resultNodes = computation.results().stream().mapToInt(Integer::intValue).toArray();
        LoopForm first = isWorthVectors(body) ? plain : LoopForm.SCALAR;
        this.plain = new Lazy<>(() -> Lowering.of(computation, columns, first, generator));
        this.vector = vector == null || !isWorthVectors(body)
                ? null
                : new Lazy<>(() -> Lowering.of(computation, columns, vector, generator));
        counting = new Lazy<>(() -> new CompiledBody(body, columns, plain, vector, generator, source, true));
        transposed =
                new Lazy<>(() -> new CompiledBody(body, columns, plain, vector, generator, Source.TRANSPOSED, counts));
        overItems = new Lazy<>(() -> new CompiledBody(body, columns, plain, vector, generator, Source.ITEMS, counts));
        readsMostly = body.usualWork().size() <= MOST_WORK_FOR_A_COLUMN * columns.size();
    }

    private static Computation computation(Body body, Source source, boolean counts) {
        Set<Integer> masks = new HashSet<>();
        Set<Integer> results = new LinkedHashSet<>();
        List<Computation.Count> counted = new ArrayList<>();
        for (Terminal terminal : body.terminals()) {
            masks.add(terminal.mask());
            if (counts && terminal instanceof Terminal.Histogram histogram) {
                counted.add(new Computation.Count(
                        histogram.mask(), histogram.bucket(), histogram.sample(), counted.size()));
            } else {
                results.addAll(Collector.reads(terminal));
            }
        }
        results.remove(Node.NONE);
        int gate = masks.size() == 1 ? masks.iterator().next() : Node.NONE;
        return new Computation(body.nodes(), List.copyOf(results), List.copyOf(counted), gate, body.failed(), source);
    }

    /** Returns the same body with loops that count its histograms. This one's loops give each row's bucket. */
    CompiledBody counting() {
        return counting.get();
    }

    /** Returns the same body with loops for {@link Transposed} vectors, where a row's position is its piece's number. */
    CompiledBody transposed() {
        return transposed.get();
    }

    /** Returns the same body with loops that read the items themselves. */
    CompiledBody overItems() {
        return overItems.get();
    }

    /** Whether reading is so much of its work that its loops should read the items themselves. */
    boolean readsMostly() {
        return readsMostly;
    }

    static boolean isWorthVectors(Body body) {
        return body.nodes().size() <= MOST_VECTOR_NODES && varyingLookups(body) <= MOST_VECTOR_LOOKUPS;
    }

    private static int varyingLookups(Body body) {
        BitSet varying = new BitSet();
        int lookups = 0;
        for (int id = 0; id < body.nodes().size(); id++) {
            Node node = body.nodes().get(id);
            if (node instanceof Node.Input
                    || node instanceof Node.Position
                    || node.operands().stream().anyMatch(varying::get)) {
                varying.set(id);
                lookups += node instanceof Node.Lookup ? 1 : 0;
            }
        }
        return lookups;
    }

    /** Returns the loops that run first, and generates them if need be. */
    Schedule plain() {
        return plain.get();
    }

    /** Whether it gives its input back, so that it need not run. */
    boolean isIdentity() {
        return body.failed() == Node.NONE
                && body.endsInValues()
                && body.terminals().get(0) instanceof Terminal.Values values
                && body.nodes().get(values.value()) instanceof Node.Input input
                && input.column() == 0
                && columns.get(0) == body.element(values.value());
    }

    /**
     * Takes a batch through the loops, a block at a time, and gives each block to the collectors.
     *
     * @param firstPiece the number by which the collectors know the batch's first piece
     * @return whether Java would have thrown for some row
     */
    boolean run(Batch batch, int firstPiece, List<? extends Collector> collectors, Scratch scratch) {
        return run(batch, firstPiece, collectors, scratch, false);
    }

    /** Does the same with no block that spans two pieces, as a recurrence and transposed vectors need. */
    boolean runPieceByPiece(Batch batch, List<? extends Collector> collectors, Scratch scratch) {
        return run(batch, 0, collectors, scratch, true);
    }

    private boolean run(
            Batch batch, int firstPiece, List<? extends Collector> collectors, Scratch scratch, boolean byPiece) {
        Counters[] counters = new Counters[computation.counts().size()];
        int next = 0;
        for (Collector collector : collectors) {
            if (collector instanceof CountsCollector counts) {
                counters[next++] = counts.counters;
            }
        }
        try (Block block = new Block(batch, firstPiece, resultNodes, counters, scratch)) {
            if (byPiece) {
                block.stayWithinPieces();
            }
            if (vector == null
                    || (byPiece && batch.pieces() > 0 ? batch.length(0) : batch.size()) < FEWEST_VECTOR_ROWS) {
                block.run(plain(), Integer.MAX_VALUE, collectors);
            } else {
                race(block, vector, collectors);
            }
            return block.failed();
        }
    }

    private void race(Block block, Lazy<Schedule> rival, List<? extends Collector> collectors) {
        while (block.hasNext()) {
            Race.Way way = race.next();
            int stretch = way == race.leader() ? LEADER_ROWS : TRIAL_ROWS;
            // Generating the vector loops takes milliseconds, for which no batch should wait.
            Schedule ready = way == Race.Way.VECTOR ? rival.getSoon(GENERATOR) : plain();
            Schedule schedule = ready == null ? plain() : ready;
            long start = System.nanoTime();
            int rows = block.run(schedule, stretch, collectors);
            if (ready != null && rows >= FEWEST_VECTOR_ROWS) {
                race.record(way, rows, System.nanoTime() - start);
            }
        }
    }
}
