package io.gpuflux.internal.assembly;

import io.gpuflux.internal.stream.Chain;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.internal.stream.TappedOutlet;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** Takes the branch of a tap apart, and makes one stage and one side outlet of it. */
final class TapBranch {
    private TapBranch() {}

    /** The inlet and outlet are those of the arrays that pass through. */
    static <A, R> ChainOperator<A, A> operator(
            Settings settings,
            Inlet<A> in,
            Outlet<A> out,
            Function<Flux<A>, Flux<R>> branch,
            Consumer<? super R> results) {
        ChainOperator<?, R> fused = fuse(branch);
        Chain<?, R> side = fused.chain();
        if (!side.settings().engine().equals(settings.engine())) {
            throw refusal(side.name() + " has another scheduler");
        } else if (side.inlet().kind() != Inlet.Kind.ARRAYS) {
            throw refusal(side.name() + " reads its input on the host");
        } else if (side.stages().stream().anyMatch(Stage.Spmv.class::isInstance)) {
            throw refusal("spmv cannot stand in a branch");
        } else if (side.outlet().passesArrays() && side.stages().stream().allMatch(Stage.Branch.class::isInstance)) {
            throw refusal("it only passes its arrays on");
        }
        int terminals = 1 + (side.outlet() instanceof TappedOutlet<?> inner ? inner.sideTerminals() : 0);
        Outlet<A> outlet = new TappedOutlet<>(out, List.of(new TappedOutlet.Tap<>(side.outlet(), terminals, results)));
        return new ChainOperator<>(
                new Chain<>(settings, "tap(" + side.name() + ")", in, List.of(new Stage.Branch(side.stages())), outlet),
                fused.positional());
    }

    @SuppressWarnings("unchecked") // The last chain emits what the branch does.
    private static <A, R> ChainOperator<?, R> fuse(Function<Flux<A>, Flux<R>> branch) {
        return (ChainOperator<?, R>) FusedFlux.runsOf(branch, TapBranch::refusal).stream()
                .reduce(TapBranch::join)
                .orElseThrow(() -> refusal("it has no operator"));
    }

    /** A branch cannot cross twice, so count windows after its filter count the rows on the host instead. */
    private static ChainOperator<?, ?> join(ChainOperator<?, ?> first, ChainOperator<?, ?> second) {
        Chain<?, ?> previous = first.chain();
        Chain<?, ?> next = second.chain();
        Chain<?, ?> fitted = previous.stages().stream().anyMatch(Stage.Filter.class::isInstance)
                ? new Chain<>(
                        next.settings(),
                        next.name(),
                        next.inlet(),
                        next.stages(),
                        next.outlet().afterFilter())
                : next;
        String boundary = Boundaries.between(previous, new ChainOperator<>(fitted, second.positional()));
        if (boundary != null) {
            throw refusal(boundary);
        }
        return new ChainOperator<>(previous.then(fitted), first.positional() || second.positional());
    }

    private static IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException(
                "The branch of tap must be gpuflux operators that fuse into one run, applied"
                        + " to its argument, but " + why
                        + ". Move other steps into the consumer, or share the stream with"
                        + " Flux.publish.");
    }
}
