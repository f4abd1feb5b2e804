package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Turns stages into a plan: a pure function, with one body for each run of stages between matrices. */
public final class Fusion {
    private final Nodes nodes = new Nodes();
    private final List<Body> bodies = new ArrayList<>();
    private final List<Csr> matrices = new ArrayList<>();
    private final int always = nodes.constant(true);
    private final int never = nodes.constant(false);
    private List<Binning> binnings = List.of();
    private List<Integer> values;

    private int kept = always;
    private int failed = never;

    private Fusion(List<Element> inputs) {
        values = IntStream.range(0, inputs.size())
                .mapToObj(column -> nodes.input(inputs.get(column).type(), column))
                .toList();
    }

    /** Fuses stages that the caller has found to fit: no filter stands before a matrix or an indexed map. */
    public static Plan fuse(List<Element> inputs, List<Stage> stages) {
        Fusion fusion = new Fusion(inputs);
        stages.forEach(fusion::add);
        fusion.endBody(fusion.terminals());
        return new Plan(
                List.copyOf(stages),
                new Plan.Code(List.copyOf(inputs), List.copyOf(fusion.bodies)),
                List.copyOf(fusion.matrices),
                fusion.binnings,
                fusion.nodes.captures());
    }

    private void add(Stage stage) {
        if (stage instanceof Stage.Map map) {
            values = List.of(call(map.function(), values));
        } else if (stage instanceof Stage.Filter filter) {
            kept = nodes.apply(Op.AND, kept, call(filter.predicate(), values));
        } else if (stage instanceof Stage.Spmv spmv) {
            endBody(terminals());
            matrices.add(spmv.matrix());
            values = List.of(nodes.input(nodes.type(values.get(0)), 0));
            failed = never;
        } else if (stage instanceof Stage.Bin bin) {
            binnings = bin.binnings();
            if (bin.unsignedBits() > 0) {
                int mask = nodes.constant((1 << bin.unsignedBits()) - 1);
                values = values.stream()
                        .map(value -> nodes.apply(Op.AND, value, mask))
                        .toList();
            }
        }
    }

    private int call(Expression function, List<Integer> arguments) {
        int[] moved = nodes.inline(function, arguments);
        for (Check check : function.checks()) {
            failed = nodes.apply(Op.OR, failed, nodes.apply(Op.AND, kept, moved[check.failed()]));
        }
        return moved[function.result()];
    }

    private List<Terminal> terminals() {
        int mask = kept == always ? Node.NONE : kept;
        if (binnings.isEmpty()) {
            return List.of(
                    mask == Node.NONE
                            ? new Terminal.Values(values.get(0))
                            : new Terminal.Survivors(mask, values.get(0)));
        }
        return IntStream.range(0, binnings.size())
                .mapToObj(slot -> histogram(slot, mask))
                .toList();
    }

    private Terminal histogram(int slot, int mask) {
        int sample = values.get(slot);
        int bucket = nodes.cast(Type.LONG, call(binnings.get(slot).code(nodes.type(sample)), List.of(sample)));
        int code = nodes.select(kept, nodes.cast(Type.INT, bucket), nodes.constant(Binning.DROPPED));
        int value = nodes.cast(Type.DOUBLE, sample);
        int finite = nodes.type(sample).isFloating()
                ? nodes.apply(Op.LESS, nodes.apply(Op.ABS, value), nodes.constant(Double.POSITIVE_INFINITY))
                : always;
        int summand = nodes.select(nodes.apply(Op.AND, kept, finite), value, nodes.constant(Double.NaN));
        return new Terminal.Histogram(slot, mask, value, bucket, code, summand);
    }

    private void endBody(List<Terminal> terminals) {
        Body whole = new Body(List.of(), terminals, failed == never ? Node.NONE : failed);
        Nodes.Live live = nodes.live(whole.roots());
        bodies.add(new Body(
                live.nodes(),
                terminals.stream()
                        .map(terminal -> terminal.renumbered(live::position))
                        .toList(),
                live.position(whole.failed())));
    }
}
