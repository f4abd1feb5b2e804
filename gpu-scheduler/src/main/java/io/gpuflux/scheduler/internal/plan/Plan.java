package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import java.util.List;

/**
 * Fused stages, ready for any back end. The first body runs on the input. Each matrix then multiplies the values of
 * the body before it, and the next body runs on each row's sum, with the row as its position. Only the last body can
 * filter or bin. Plans are compared by identity; their {@link Code} is compared by value.
 */
public final class Plan {
    /** The part of a plan that decides its kernels and loops. It refers to no data. */
    public record Code(List<Element> inputs, List<Body> bodies) {}

    private final List<Stage> stages;
    private final Code code;
    private final List<Csr> matrices;
    private final List<Binning> binnings;
    private final Captures captures;

    Plan(List<Stage> stages, Code code, List<Csr> matrices, List<Binning> binnings, Captures captures) {
        this.stages = stages;
        this.code = code;
        this.matrices = matrices;
        this.binnings = binnings;
        this.captures = captures;
    }

    public List<Stage> stages() {
        return stages;
    }

    public Code code() {
        return code;
    }

    public List<Element> inputs() {
        return code.inputs();
    }

    /** Returns the bodies: one more than there are matrices. */
    public List<Body> bodies() {
        return code.bodies();
    }

    public Body last() {
        return bodies().get(matrices.size());
    }

    public List<Csr> matrices() {
        return matrices;
    }

    /** Returns the binning of each column, or nothing if arrays come out. */
    public List<Binning> binnings() {
        return binnings;
    }

    /** Returns the scalars and tables of all bodies. */
    public Captures captures() {
        return captures;
    }

    /** Returns the element of the last body's values. */
    public Element output() {
        return last().output();
    }

    public boolean filters() {
        return last().kept() != Node.NONE;
    }

    public boolean canFail() {
        return bodies().stream().anyMatch(body -> body.failed() != Node.NONE);
    }

    /** Returns how many values reach the last body from an array of this length. */
    public int outputLength(int inputLength) {
        return matrices.isEmpty()
                ? inputLength
                : matrices.get(matrices.size() - 1).rows();
    }

    /** Returns how many values reach the last body from a batch. */
    public int outputSize(Batch batch) {
        return matrices.isEmpty() ? batch.size() : batch.pieces() * outputLength(0);
    }

    /** Returns the greatest length that a vector has on its way through the matrices; 0 without any. */
    public int widestVector() {
        return matrices.stream()
                .mapToInt(matrix -> Math.max(matrix.rows(), matrix.columns()))
                .max()
                .orElse(0);
    }
}
