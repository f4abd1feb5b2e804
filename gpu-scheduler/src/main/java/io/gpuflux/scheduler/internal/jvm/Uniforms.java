package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Schedule;
import java.util.ArrayList;
import java.util.List;

/**
 * The scalars that a schedule's loops are given for some captures. The interpreter that works them out is slow, so they
 * are kept for all the blocks of a batch. It is for one thread.
 */
final class Uniforms {
    private static final Node POSITION = new Node.Position();

    final Captures captures;

    private final Schedule schedule;
    private final Interpreter interpreter;
    private final boolean positional;
    private final List<long[]> byPosition = new ArrayList<>();

    Uniforms(Schedule schedule, Captures captures) {
        this.schedule = schedule;
        this.captures = captures;
        interpreter = new Interpreter(schedule.uniform(), captures);
        positional = schedule.uniform().contains(POSITION);
    }

    /** Returns the scalars for a piece, with room for the flags. They differ only between the pieces of transposed vectors. */
    long[] ofPiece(int piece) {
        int position = positional ? piece : 0;
        while (byPosition.size() <= position) {
            byPosition.add(evaluate(byPosition.size()));
        }
        return byPosition.get(position);
    }

    private long[] evaluate(int position) {
        interpreter.run(position);
        long[] scalars = new long[schedule.scalars()];
        for (int node = 0; node < schedule.uniform().size(); node++) {
            scalars[node] = interpreter.value(node);
        }
        return scalars;
    }
}
