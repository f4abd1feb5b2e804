package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;

/** Small plans over ints, and batches for them. */
public final class Plans {
    public static final Plan DOUBLING = ints(new Stage.Map(times(2)));

    private Plans() {}

    static Plan ints(Stage... stages) {
        return Fusion.fuse(List.of(Element.INT), List.of(stages));
    }

    static Expression times(int factor) {
        Nodes nodes = new Nodes();
        return nodes.build(nodes.apply(Op.MULTIPLY, nodes.input(Type.INT, 0), nodes.constant(factor)), List.of());
    }

    /** Passes values on, and throws "name at position" for one of them. */
    static Stage rejecting(String name, Type type, int value) {
        Nodes nodes = new Nodes();
        int x = nodes.input(type, 0);
        int failed = nodes.apply(Op.EQUAL, x, nodes.cast(type, nodes.argument(Type.INT, value)));
        Check check = new Check(
                failed,
                details -> new ArithmeticException(name + " at " + details[0]),
                List.of(nodes.position()),
                List.of());
        return new Stage.Map(nodes.build(x, List.of(check)));
    }

    static Stage dropping(int value) {
        Nodes nodes = new Nodes();
        int kept = nodes.apply(Op.NOT_EQUAL, nodes.input(Type.INT, 0), nodes.argument(Type.INT, value));
        return new Stage.Filter(nodes.build(kept, List.of()));
    }

    static Batch batch(Object... arrays) {
        return Batches.ofArrays(new Object[][] {arrays}, arrays.length, false);
    }

    static Batch one(int value) {
        return batch((Object) new int[] {value});
    }

    /** Returns a batch that is plainly worth a device. */
    public static Batch large() {
        return batch((Object) new int[1 << 16]);
    }

    static List<Object> arrays(Engine.Outcome outcome) {
        return Batches.arrays(outcome.result());
    }
}
