package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import java.util.List;

/**
 * Fused stages, ready for any back end. The first body runs on the input. Each matrix then multiplies the values of
 * the body before it, and the next body runs on each row's sum, with the row as its position. The plan ends in the last
 * body's terminals. Plans are compared by identity; their {@link Code} is compared by value.
 */
public final class Plan {
    /** The part of a plan that decides its kernels and loops. It refers to no data. It is grouped if it has a {@link Stage.Group}. */
    public record Code(List<Element> inputs, List<Body> bodies, boolean grouped) {}

    private final List<Stage> stages;
    private final Code code;
    private final List<Csr> matrices;
    private final List<Binning> binnings;
    private final Captures captures;
    private final Grain grain;

    Plan(List<Stage> stages, Code code, List<Csr> matrices, List<Binning> binnings, Captures captures) {
        this.stages = stages;
        this.code = code;
        this.matrices = matrices;
        this.binnings = binnings;
        this.captures = captures;
        this.grain = matrices.isEmpty()
                ? Grain.ROW
                : new Grain(
                        true,
                        matrices.get(0).columns(),
                        matrices.get(matrices.size() - 1).rows(),
                        matrices.stream()
                                .mapToInt(matrix -> Math.max(matrix.rows(), matrix.columns()))
                                .reduce(1, Math::max));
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

    public List<Terminal> terminals() {
        return last().terminals();
    }

    public List<Csr> matrices() {
        return matrices;
    }

    /** Returns the binnings, by the {@link Terminal.Histogram#slot slots} of the terminals. */
    public List<Binning> binnings() {
        return binnings;
    }

    /** Returns what the stages captured, for a subscription to put in its batches. Back ends read the batch's. */
    public Captures captures() {
        return captures;
    }

    public Grain grain() {
        return grain;
    }

    public boolean canFail() {
        return bodies().stream().anyMatch(body -> body.failed() != Node.NONE);
    }

    /** Returns how many rows reach the last body from an array of this length. */
    public int outputLength(int inputLength) {
        return grain.inArray(inputLength) * grain.outputs();
    }

    /** Returns how many rows reach the last body from a batch. */
    public int outputSize(Batch batch) {
        return grain.inBatch(batch) * grain.outputs();
    }
}
