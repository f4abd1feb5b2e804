package io.gpuflux.internal.assembly;

import io.gpuflux.internal.lambda.Lambdas;
import io.gpuflux.internal.stream.Chain;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules for which adjacent operators fuse. */
final class Boundaries {
    /** Past this, a driver's compiler takes longer than a second trip to the device ever would. */
    private static final int MOST_NODES = 20_000;

    private Boundaries() {}

    /** Refuses what could only give wrong results. */
    static void requireFit(FusedFlux<?, ?> previous, ChainOperator<?, ?> next) {
        if (next.positional() && previous.hasUnpredictableLengths()) {
            throw new IllegalArgumentException(
                    next + " cannot follow pack(extractor) or a fusedMap of items, whose array"
                            + " lengths depend on timing. Use pack(extractor, length), or mapVectors.");
        }
        int columns = next.chain().inlet().columns().size();
        int packed = previous.chain().inlet().columns().size();
        if (passesArrays(previous.chain(), next.chain())
                && previous.chain().stages().isEmpty()
                && columns != packed) {
            throw new IllegalArgumentException(next + " takes " + columns + " columns, but " + packed + " were packed");
        }
    }

    /** Returns why an operator cannot join the chain before it, or null if it can. */
    static @Nullable String between(Chain<?, ?> previous, ChainOperator<?, ?> operator) {
        Chain<?, ?> next = operator.chain();
        if (!previous.settings().engine().equals(next.settings().engine())) {
            return "the operators have different schedulers";
        } else if (!previous.settings().tuning().equals(next.settings().tuning())) {
            return "the operators have different tunings";
        } else if (previous.settings().inline() != next.settings().inline()) {
            return "only one of the operators inlines small batches";
        } else if (!previous.settings().equals(next.settings())) {
            return "the operators have different batching";
        } else if (!passesArrays(previous, next) && !ItemFusion.applies(previous, next)) {
            return (previous.outlet().passesArrays() ? operator + " reads its input" : "the results before it are made")
                    + " on the host";
        }
        boolean filters = previous.stages().stream().anyMatch(Stage.Filter.class::isInstance);
        if (filters && (operator.positional() || next.outlet().trigger().countsRows())) {
            return "a filter before " + operator + " moves values, which needs their new places";
        } else if (filters && next.outlet().trigger() instanceof Trigger.Idle) {
            return "the items that a filter before " + operator + " drops must not end a silence";
        } else if (previous.stages().stream().anyMatch(Stage.Branch.class::isInstance)
                && next.stages().stream().anyMatch(Stage.Spmv.class::isInstance)) {
            return "a run gives results only after its last matrix, so a tap before " + operator + " ends one";
        }
        Chain<?, ?> fused = fuse(previous, next);
        List<Stage> stages = fused.stages();
        List<Csr> matrices = stages.stream()
                .flatMap(stage -> stage instanceof Stage.Spmv spmv ? Stream.of(spmv.matrix()) : Stream.empty())
                .toList();
        for (int i = 1; i < matrices.size(); i++) {
            if (matrices.get(i - 1).rows() != matrices.get(i).columns()) {
                return "the matrices' sizes do not match, so the first vector will fail";
            }
        }
        return excess(fused);
    }

    /** Joins two chains that no boundary stands between. */
    static <A, B> Chain<A, B> fuse(Chain<A, ?> previous, Chain<?, B> next) {
        return ItemFusion.applies(previous, next) ? ItemFusion.fuse(previous, next) : previous.then(next);
    }

    /** Returns the limit on one kernel that a chain exceeds, or null. */
    static @Nullable String excess(Chain<?, ?> chain) {
        List<Expression> functions =
                chain.stages().stream().flatMap(Stage::functions).toList();
        if (chain.inlet().items() != null && chain.inlet().columns().size() > Lambdas.MAX_COLUMNS) {
            return "one kernel takes at most " + Lambdas.MAX_COLUMNS + " columns";
        } else if (functions.stream()
                        .mapToInt(f -> f.captures().tables().size())
                        .sum()
                > Lambdas.MAX_TABLES) {
            return "one kernel takes at most " + Lambdas.MAX_TABLES + " captured arrays";
        } else if (functions.stream()
                        .mapToInt(f -> f.asWritten().nodes().size())
                        .sum()
                > MOST_NODES) {
            return "one kernel takes at most " + MOST_NODES + " operations";
        }
        return null;
    }

    private static boolean passesArrays(Chain<?, ?> previous, Chain<?, ?> next) {
        return previous.outlet().passesArrays() && next.inlet().kind() == Inlet.Kind.ARRAYS;
    }
}
