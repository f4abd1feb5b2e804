package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.AxpyWriter;
import io.gpuflux.scheduler.internal.jvm.codegen.TransposeWriter;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;
import java.util.List;

/**
 * Up to a block of short vectors on their way through a plan, with a register for each position. Every loop then runs
 * across the vectors, so it is long enough for SIMD however short they are, and what depends on the position alone, such
 * as {@code bias[i]}, is a scalar. They are transposed once, for all the matrices and maps. It is for one thread.
 */
final class Transposed {
    /** The registers of two such vectors stay in the second-level cache. */
    private static final int LONGEST = 128;

    /** With fewer, starting a loop for each entry and position costs more than SIMD saves. */
    static final int FEWEST_VECTORS = 64;

    private final int count;
    private final Scratch scratch;
    private Element element;
    private Object[] positions;

    /** Takes some of a column's vectors, which have this length. */
    Transposed(Column vectors, int first, int count, int length, Scratch scratch) {
        this.count = count;
        this.scratch = scratch;
        element = vectors.element();
        positions = borrow(element, length);
        TransposeWriter.gather(element).run(vectors.pieces(), first, count, 0, positions, length);
    }

    /** Whether a plan's vectors should go this way, given enough of them. A scan must take them one by one. */
    static boolean suits(Plan plan) {
        if (!plan.grain().vector() || plan.grain().widest() > LONGEST || plan.hasState()) {
            return false;
        }
        long entries = 0;
        for (Csr matrix : plan.matrices()) {
            entries += matrix.entries();
        }
        // With fewer entries than values to transpose, a dot product for instance, reading them in place measured
        // faster.
        return plan.inputs().size() == 1
                && entries >= plan.grain().inputs() + plan.grain().outputs();
    }

    /** Generates the loops that a plan's first transposed vectors will need. */
    static void prepare(Plan plan, List<CompiledBody> bodies) {
        TransposeWriter.gather(plan.inputs().get(0));
        for (int stage = 0; stage < bodies.size(); stage++) {
            CompiledBody body = bodies.get(stage);
            if (body.body.endsInValues()) {
                TransposeWriter.scatter(body.body.vectorElement());
                if (stage < plan.matrices().size()) {
                    AxpyWriter.loops(body.body.vectorElement());
                }
                if (!body.isIdentity()) {
                    body.transposed().plain();
                }
            }
        }
    }

    /** Replaces each value by what a body that ends in values makes of it, and returns whether Java would have thrown. */
    boolean map(CompiledBody body, Captures captures) {
        if (body.isIdentity()) {
            return false;
        }
        Batch batch = Batch.ofVectors(List.of(new Column(element, positions)), captures, positions.length, count);
        Element made = body.body.vectorElement();
        Column results = new Column(made, made == element ? positions : borrow(made, positions.length));
        int value = ((Terminal.Values) body.body.terminals().get(0)).value();
        boolean failed =
                body.transposed().runPieceByPiece(batch, List.of(new ValuesCollector(value, results)), scratch);
        if (made != element) {
            replace(made, results.pieces());
        }
        return failed;
    }

    void multiply(Csr matrix) {
        Object[] sums = borrow(element, matrix.rows());
        new Axpy(matrix, element).sum(0, sums.length, positions, sums, count);
        replace(element, sums);
    }

    /** Copies the vectors into the first of some arrays, and gives the registers back. */
    void moveTo(Object[] vectors) {
        TransposeWriter.scatter(element).run(vectors, 0, count, 0, positions, positions.length);
        replace(element, new Object[0]);
    }

    private Object[] borrow(Element of, int length) {
        Object[] registers = new Object[length];
        Arrays.setAll(registers, position -> scratch.borrowRegister(of));
        return registers;
    }

    private void replace(Element nextElement, Object[] next) {
        for (Object register : positions) {
            scratch.giveBackRegister(element, register);
        }
        element = nextElement;
        positions = next;
    }
}
