package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes one batch through a plan's bodies and matrices, to its terminals. It is for one thread. */
final class Execution {
    /** Short vectors go through the chain in groups of about this many values, which stay in the cache. */
    private static final int GROUP_VALUES = 1 << 14;

    /** A group of long vectors is cut down to about this many values, to bound the memory in use. */
    private static final int MOST_GROUP_VALUES = 1 << 22;

    /** The floats in the widest SIMD vector. */
    private static final int MOST_LANES = 16;

    private final Plan plan;
    private final Batch batch;
    private final List<CompiledBody> bodies;
    private final JvmCompiler compiler;
    private final Scratch scratch;
    private final Scans scans;
    private final boolean transposes;
    private boolean failed;

    Execution(Plan plan, Batch batch, CompiledPlan compiled, JvmCompiler compiler, Scratch scratch) {
        this.plan = plan;
        this.batch = batch;
        this.bodies = compiled.bodies();
        this.compiler = compiler;
        this.scratch = scratch;
        this.scans = new Scans(batch, compiled.recurrences(), scratch);
        transposes = batch.pieces() >= Transposed.FEWEST_VECTORS && Transposed.suits(plan);
    }

    /** Returns an output for each terminal, whether or not Java would have thrown. */
    List<Output> run() {
        List<Output> outputs = run(Collector.countingPays(plan, batch));
        return outputs != null ? outputs : Objects.requireNonNull(run(false));
    }

    /** Whether Java would have thrown for some row. */
    boolean failed() {
        return failed || scans.failed();
    }

    private @Nullable List<Output> run(boolean counts) {
        int number = bodies.size() - 1;
        CompiledBody reading =
                batch.loader() == null ? bodies.get(number) : bodies.get(number).overItems();
        CompiledBody last = counts ? reading.counting() : reading;
        scans.rewind();
        if (plan.grain().vector() && writesVectors(last, number)) {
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
            forEachGroup((first, count) -> {
                Batch products = vectors(
                        List.of(products(first, count, false)),
                        count,
                        plan.grain().outputs());
                failed |= last.run(scans.before(number, products), first, collectors, scratch);
            });
        } else {
            failed |= last.run(scans.before(0, batch), 0, collectors, scratch);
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

    /** Whether the vectors can go straight to the arrays that are emitted, with no collector. */
    private boolean writesVectors(CompiledBody last, int number) {
        return transposes
                ? last.body.endsInValues()
                : last.isIdentity() && !plan.code().recurrences().containsKey(number);
    }

    private interface GroupAction {
        void run(int first, int count);
    }

    private void forEachGroup(GroupAction action) {
        int group = transposes ? transposedGroup() : group();
        for (int first = 0; first < batch.pieces(); first += group) {
            action.run(first, Math.min(group, batch.pieces() - first));
        }
    }

    private int group() {
        int widest = plan.grain().widest();
        int abreast = plan.matrices().stream().mapToInt(Products::abreast).max().orElseThrow();
        int cached = Math.max(1, GROUP_VALUES / widest / abreast) * abreast;
        // The next batch waits for this one's scans, so they all come before any of its results.
        return Math.max(1, Math.min(plan.hasState() ? batch.pieces() : cached, MOST_GROUP_VALUES / widest));
    }

    /** Groups of about one size leave no short one at the end, and whole SIMD vectors need no padding. */
    private int transposedGroup() {
        long groups = Rounding.divideUp(batch.pieces(), Block.MOST_ROWS);
        return (int) Rounding.roundUp(Rounding.divideUp(batch.pieces(), groups), MOST_LANES);
    }

    /**
     * Returns the last matrix's products for some of the batch's vectors. If they are to be emitted, they are in new
     * arrays and have been through the last body, which changes nothing unless they are transposed.
     */
    private Column products(int first, int count, boolean emitted) {
        return transposes ? transposedProducts(first, count, emitted) : productsInPlace(first, count, emitted);
    }

    private Column transposedProducts(int first, int count, boolean emitted) {
        Transposed vectors = new Transposed(
                batch.columns().get(0), first, count, plan.grain().inputs(), scratch);
        int stages = plan.matrices().size();
        for (int stage = 0; stage < stages; stage++) {
            failed |= vectors.map(bodies.get(stage), batch.captures());
            vectors.multiply(plan.matrices().get(stage));
        }
        failed |= emitted && vectors.map(bodies.get(stages), batch.captures());
        Element element = plan.bodies().get(emitted ? stages : stages - 1).vectorElement();
        int length = plan.grain().outputs();
        Object[] ys = emitted ? fresh(element, count, length) : workspace(0, element, count, length);
        vectors.moveTo(ys);
        return new Column(element, ys);
    }

    private Column productsInPlace(int first, int count, boolean emitted) {
        List<Column> vectors = batch.columns().stream()
                .map(column -> new Column(column.element(), Arrays.copyOfRange(column.pieces(), first, first + count)))
                .toList();
        int stages = plan.matrices().size();
        int turn = 0;
        for (int stage = 0; stage < stages; stage++) {
            Csr matrix = plan.matrices().get(stage);
            CompiledBody before = bodies.get(stage);
            Element element = before.body.vectorElement();
            Batch read = scans.before(stage, vectors(vectors, count, matrix.columns()));
            Object[] xs = read.columns().get(0).pieces();
            if (!before.isIdentity()) {
                xs = workspace(turn++, element, count, matrix.columns());
                int value = ((Terminal.Values) before.body.terminals().get(0)).value();
                failed |= before.run(read, 0, List.of(new ValuesCollector(value, new Column(element, xs))), scratch);
            }
            Object[] ys = emitted && stage == stages - 1
                    ? fresh(element, count, matrix.rows())
                    : workspace(turn++, element, count, matrix.rows());
            compiler.products.multiply(matrix, element, xs, ys, count, scratch);
            vectors = List.of(new Column(element, ys));
        }
        return vectors.get(0);
    }

    private Batch vectors(List<Column> columns, int count, int length) {
        return Batch.ofVectors(columns, batch.captures(), count, length);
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
