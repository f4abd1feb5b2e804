package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Computation;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopCode;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.jvm.codegen.Lowering;
import io.gpuflux.scheduler.internal.jvm.codegen.Schedule;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A body's loops: scalar ones, and vector ones that race them. It refers to no data, and any thread may use it. */
final class CompiledBody {
    /** A vector form has a loop for every few nodes, and past this the JIT would be busy for too long. */
    private static final int MOST_VECTOR_NODES = 4000;

    /** With fewer rows, starting many small loops costs more than vectors save. */
    private static final int FEWEST_VECTOR_ROWS = 64;

    // A race is timed over stretches of so many blocks, so that the clock and the lock cost nothing.
    private static final int LEADER_BLOCKS = 32;
    private static final int TRIAL_BLOCKS = 4;

    final Body body;

    private final List<Element> columns;
    private final Computation computation;
    private final Lazy<Schedule> plain;
    private final @Nullable Lazy<Schedule> vector;
    private final Race race = new Race();

    /** Generates nothing yet. With no vector form, the plain one always runs. */
    CompiledBody(
            Body body,
            List<Element> columns,
            LoopForm plain,
            @Nullable LoopForm vector,
            Function<LoopCode, Loop> generator) {
        this.body = body;
        this.columns = columns;
        List<Integer> masks =
                body.terminals().stream().map(Terminal::mask).distinct().toList();
        List<Integer> results = body.terminals().stream()
                .flatMap(terminal -> Collector.reads(terminal).stream())
                .filter(node -> node != Node.NONE)
                .distinct()
                .toList();
        computation =
                new Computation(body.nodes(), results, masks.size() == 1 ? masks.get(0) : Node.NONE, body.failed());
        LoopForm first = isWorthVectors(body) ? plain : LoopForm.SCALAR;
        this.plain = new Lazy<>(() -> Lowering.of(computation, columns, first, generator));
        this.vector = vector == null || !isWorthVectors(body)
                ? null
                : new Lazy<>(() -> Lowering.of(computation, columns, vector, generator));
    }

    static boolean isWorthVectors(Body body) {
        return body.nodes().size() <= MOST_VECTOR_NODES;
    }

    /** Returns the loops that run first, and generates them if need be. */
    Schedule plain() {
        return plain.get();
    }

    /** Whether it gives its input back, so that it need not run. */
    boolean isIdentity() {
        return body.failed() == Node.NONE
                && body.terminals().size() == 1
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
        try (Block block = new Block(batch, firstPiece, computation.results(), scratch)) {
            run(block, batch.size() < FEWEST_VECTOR_ROWS ? null : vector, collectors);
            return block.failed();
        }
    }

    private void run(Block block, @Nullable Lazy<Schedule> rival, List<? extends Collector> collectors) {

        if (rival == null) {
            block.run(plain(), Integer.MAX_VALUE, collectors);
        }
        while (rival != null && block.hasNext()) {
            Race.Way way = race.next();
            int blocks = way == race.leader() ? LEADER_BLOCKS : TRIAL_BLOCKS;
            // Generating the vector loops takes milliseconds, for which no batch should wait.
            Schedule ready = way == Race.Way.VECTOR ? rival.getSoon() : plain();
            Schedule schedule = ready == null ? plain() : ready;
            long start = System.nanoTime();
            int rows = block.run(schedule, blocks, collectors);
            if (ready != null && rows >= FEWEST_VECTOR_ROWS) {
                race.record(way, rows, System.nanoTime() - start);
            }
        }
    }
}
