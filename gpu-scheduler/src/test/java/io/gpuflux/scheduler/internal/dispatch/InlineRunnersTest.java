package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
import org.junit.jupiter.api.Test;

class InlineRunnersTest {
    @Test
    void aPortableFunctionIsNotChargedForItsRareArm() {
        assertThat(expAndLogNanos(MathLibrary.PORTABLE)).isLessThan(2.5 * expAndLogNanos(MathLibrary.JAVA));
    }

    private static double expAndLogNanos(MathLibrary math) {
        Nodes nodes = new Nodes();
        int result = nodes.apply(Op.EXP, nodes.apply(Op.LOG, nodes.input(Type.DOUBLE, 0)));
        Stage stage = new Stage.Map(math.link(nodes.build(result, List.of())));
        return InlineRunners.grainNanos(Fusion.fuse(List.of(Element.DOUBLE), List.of(stage)));
    }
}
