package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.Pass;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Takes one batch through a plan's bodies and matrices, to whichever last loop the caller chooses. */
record Execution(Plan plan, Batch batch, CompiledPlan program, JvmCompiler compiler, Scratch scratch) {
    /** Short vectors go through the chain in groups of about this many values, which stay in the cache. */
    private static final int GROUP_VALUES = 1 << 14;

    /** A group of long vectors is cut down to about this many values, to bound the memory in use. */
    private static final int MOST_GROUP_VALUES = 1 << 22;

    /** Returns the array of each piece, if the last loop makes arrays. */
    Object[] run(Pass pass, Loop last) {
        Object[] outputs = new Object[plan.binnings().isEmpty() ? batch.pieces() : 0];
        if (!plan.grain().vector()) {
            // Only a lone piece can be a slice, with a length of its own and an output that it shares.
            if (batch.pieces() == 1 && plan.terminals().get(0) instanceof Terminal.Values) {
                outputs[0] = batch.newOutput(plan, program.last().output(), 0);
            }
            last.run(pass, batch, outputs);
            return outputs;
        }
        int group = groupSize();
        for (int first = 0; first < batch.pieces(); first += group) {
            int count = Math.min(group, batch.pieces() - first);
            Object[] results = chain(pass, last, first, count);
            if (outputs.length > 0) {
                System.arraycopy(results, 0, outputs, first, count);
            }
        }
        return outputs;
    }

    private int groupSize() {
        int widest = plan.grain().widest();
        int cached = Math.max(1, GROUP_VALUES / widest / Products.WIDTH) * Products.WIDTH;
        return Math.max(1, Math.min(cached, MOST_GROUP_VALUES / widest));
    }

    private Object[] chain(Pass pass, Loop last, int first, int count) {
        List<Column> vectors = batch.columns().stream()
                .map(column -> new Column(column.element(), Arrays.copyOfRange(column.pieces(), first, first + count)))
                .toList();
        int stages = plan.matrices().size();
        int turn = 0;
        for (int stage = 0; stage < stages; stage++) {
            Csr matrix = plan.matrices().get(stage);
            CompiledPlan.Part before = program.part(stage);
            Element element = before.output();
            Object[] xs = vectors.get(0).pieces();
            if (!before.identity()) {
                xs = workspace(turn++, element, count, matrix.columns());
                run(before.loop().get(), pass, vectors, count, matrix.columns(), xs);
            }
            boolean finished = stage == stages - 1 && program.last().identity();
            Object[] ys =
                    finished ? fresh(element, count, matrix.rows()) : workspace(turn++, element, count, matrix.rows());
            Products.of(element).multiply(matrix, compiler.entries(matrix, element), xs, ys, count);
            if (finished) {
                return ys;
            }
            vectors = List.of(new Column(element, ys));
        }
        Object[] results = new Object[count];
        run(last, pass, vectors, count, plan.outputLength(0), results);
        return results;
    }

    private void run(Loop loop, Pass pass, List<Column> vectors, int count, int length, Object[] outputs) {
        int[] starts =
                IntStream.rangeClosed(0, count).map(piece -> piece * length).toArray();
        loop.run(pass, Batch.ofArrays(vectors, batch.captures(), starts, count, false), outputs);
    }

    /** Two sets of arrays take turns, so that no step writes to what it reads. */
    private Object[] workspace(int turn, Element element, int count, int length) {
        return scratch.arrays(turn % 2 == 0 ? Scratch.Use.VECTORS : Scratch.Use.OTHER_VECTORS, element, count, length);
    }

    private static Object[] fresh(Element element, int count, int length) {
        Object[] arrays = new Object[count];
        Arrays.setAll(arrays, i -> element.newArray(length));
        return arrays;
    }
}
