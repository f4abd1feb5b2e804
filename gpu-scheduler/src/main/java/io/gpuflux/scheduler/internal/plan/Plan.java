package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fused stages, ready for any back end. The first body runs on the input. Each matrix then multiplies the values of
 * the body before it, and the next body runs on each row's sum, with the row as its position. The plan ends in the last
 * body's terminals. Plans are compared by identity; their {@link Code} is compared by value.
 */
public final class Plan {
    /**
     * The part of a plan that decides its kernels and loops. It refers to no data.
     *
     * @param recurrences what comes before each body that has scans, by that body's number and in that order
     * @param grouped whether it has a {@link Stage.Group}
     */
    public record Code(List<Element> inputs, List<Body> bodies, Map<Integer, Recurrence> recurrences, boolean grouped) {
        /** Returns the columns that come to a body, or to its recurrence: the input, or a matrix's products. */
        public List<Element> arriving(int body) {
            return body == 0 ? inputs : List.of(bodies.get(body - 1).vectorElement());
        }

        /** Returns the columns that a body's own nodes read. */
        public List<Element> columns(int body) {
            Recurrence recurrence = recurrences.get(body);
            return recurrence == null ? arriving(body) : recurrence.resultElements();
        }

        /** Returns the bodies and the recurrences' steps. */
        public Stream<Body> allBodies() {
            return Stream.concat(bodies.stream(), recurrences.values().stream().map(Recurrence::step));
        }
    }

    private final List<Stage> stages;
    private final Code code;
    private final List<Csr> matrices;
    private final List<Binning> binnings;
    private final Captures captures;
    private final CaptureLayout captureLayout;
    private final Grain grain;

    Plan(
            List<Stage> stages,
            Code code,
            List<Csr> matrices,
            List<Binning> binnings,
            Captures captures,
            CaptureLayout captureLayout) {
        this.stages = stages;
        this.code = code;
        this.matrices = matrices;
        this.binnings = binnings;
        this.captures = captures;
        this.captureLayout = captureLayout;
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

    /** Returns what batches must carry for this plan to run other stages, or null if those differ in more than values. */
    public @Nullable Captures capturesOf(List<Stage> revised) {
        List<Csr> others = revised.stream()
                .flatMap(stage -> stage instanceof Stage.Spmv spmv ? Stream.of(spmv.matrix()) : Stream.empty())
                .toList();
        return others.equals(matrices)
                ? captureLayout.gather(
                        revised.stream().flatMap(Stage::functions).toList(), captures)
                : null;
    }

    /** Returns the plan whose stages have a batch's captured values. */
    public Plan with(Captures other) {
        if (other.equals(captures)) {
            return this;
        }
        Iterator<Expression> functions = captureLayout.scatter(other).iterator();
        List<Stage> revised = stages.stream()
                .map(stage -> stage.rewritten(function -> functions.next()))
                .toList();
        return new Plan(revised, code, matrices, binnings, other, captureLayout);
    }

    public Grain grain() {
        return grain;
    }

    public boolean canFail() {
        return code.allBodies().anyMatch(body -> body.failed() != Node.NONE);
    }

    /** Whether it has scans, so that each batch needs a {@link Transition}. */
    public boolean hasState() {
        return !code.recurrences().isEmpty();
    }

    /** Returns how many rows reach a body from an array of this length. */
    public int channels(int body, int inputLength) {
        return body == 0 ? inputLength : matrices.get(body - 1).rows();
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
