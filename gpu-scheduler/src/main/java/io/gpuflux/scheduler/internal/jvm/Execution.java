package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes one batch through a plan's bodies and matrices, to its terminals. It is for one thread. */
final class Execution {
    /** Short vectors go through the chain in groups of about this many values, which stay in the cache. */
    private static final int GROUP_VALUES = 1 << 14;

    /** A group of long vectors is cut down to about this many values, to bound the memory in use. */
    private static final int MOST_GROUP_VALUES = 1 << 22;

    private final Plan plan;
    private final Batch batch;
    private final List<CompiledBody> bodies;
    private final JvmCompiler compiler;
    private final Scratch scratch;
    private boolean failed;

    Execution(Plan plan, Batch batch, List<CompiledBody> bodies, JvmCompiler compiler, Scratch scratch) {
        this.plan = plan;
        this.batch = batch;
        this.bodies = bodies;
        this.compiler = compiler;
        this.scratch = scratch;
    }

    /** Returns an output for each terminal, whether or not Java would have thrown. */
    List<Output> run() {
        List<Output> outputs = run(Collector.countingPays(plan, batch));
        return outputs != null ? outputs : Objects.requireNonNull(run(false));
    }

    /** Whether Java would have thrown for some row. */
    boolean failed() {
        return failed;
    }

    private @Nullable List<Output> run(boolean counts) {
        CompiledBody last = counts ? bodies.get(bodies.size() - 1).counting() : bodies.get(bodies.size() - 1);
        if (plan.grain().vector() && last.isIdentity()) {
            // The last product writes straight to the arrays that are emitted.
            List<Object> products = new ArrayList<>(batch.pieces());
            forEachGroup((first, count) ->
                    Collections.addAll(products, products(first, count, true).pieces()));
            return List.of(new Output.Arrays(products));
        }
        List<Collector> collectors = new ArrayList<>();
        for (Terminal terminal : plan.terminals()) {
            collectors.add(Collector.of(terminal, plan, batch, counts, scratch));
        }
        if (plan.grain().vector()) {
            forEachGroup((first, count) -> run(
                    last,
                    List.of(products(first, count, false)),
                    count,
                    plan.grain().outputs(),
                    first,
                    collectors));
        } else {
            failed |= last.run(batch, 0, collectors, scratch);
        }
        List<Output> outputs = new ArrayList<>(collectors.size());
        for (Collector collector : collectors) {
            Output output = collector.finish();
            if (output == null) {
                return null;
            }
            outputs.add(output);
        }
        return outputs;
    }

    private interface GroupAction {
        void run(int first, int count);
    }

    private void forEachGroup(GroupAction action) {
        int widest = plan.grain().widest();
        int abreast = plan.matrices().stream().mapToInt(Products::abreast).max().orElseThrow();
        int cached = Math.max(1, GROUP_VALUES / widest / abreast) * abreast;
        int group = Math.max(1, Math.min(cached, MOST_GROUP_VALUES / widest));
        for (int first = 0; first < batch.pieces(); first += group) {
            action.run(first, Math.min(group, batch.pieces() - first));
        }
    }

    /** Returns the last matrix's products for some of the batch's vectors, in new arrays if they are to be emitted. */
    private Column products(int first, int count, boolean emitted) {
        List<Column> vectors = batch.columns().stream()
                .map(column -> new Column(column.element(), Arrays.copyOfRange(column.pieces(), first, first + count)))
                .toList();
        int stages = plan.matrices().size();
        int turn = 0;
        for (int stage = 0; stage < stages; stage++) {
            Csr matrix = plan.matrices().get(stage);
            CompiledBody before = bodies.get(stage);
            Element element = before.body.vectorElement();
            Object[] xs = vectors.get(0).pieces();
            if (!before.isIdentity()) {
                xs = workspace(turn++, element, count, matrix.columns());
                int value = ((Terminal.Values) before.body.terminals().get(0)).value();
                run(
                        before,
                        vectors,
                        count,
                        matrix.columns(),
                        0,
                        List.of(new ValuesCollector(value, element, xs, piece -> element.newArray(matrix.columns()))));
            }
            Object[] ys = emitted && stage == stages - 1
                    ? fresh(element, count, matrix.rows())
                    : workspace(turn++, element, count, matrix.rows());
            compiler.products.multiply(matrix, element, xs, ys, count, scratch);
            vectors = List.of(new Column(element, ys));
        }
        return vectors.get(0);
    }

    private void run(
            CompiledBody body,
            List<Column> vectors,
            int count,
            int length,
            int first,
            List<? extends Collector> collectors) {
        int[] starts =
                IntStream.rangeClosed(0, count).map(piece -> piece * length).toArray();
        failed |= body.run(Batch.ofArrays(vectors, batch.captures(), starts, count, false), first, collectors, scratch);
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
