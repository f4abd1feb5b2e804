package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RareWorkTest {
    private final Nodes nodes = new Nodes();
    private final int x = nodes.input(Type.DOUBLE, 0);
    private final int shared = nodes.apply(Op.ABS, x);
    private final int root = nodes.apply(Op.SQRT, shared);
    private final int rare = nodes.apply(Op.NEGATE, root);
    private final int usually = nodes.apply(Op.USUALLY, nodes.apply(Op.LESS, x, shared), x, rare);

    @Test
    void putsOffWhatOnlyTheRareArmNeeds() {
        assertThat(given(usually).of(usually)).containsExactly(root, rare);
    }

    @Test
    void keepsWhatIsAlsoAResult() {
        RareWork work = given(usually, root);

        assertThat(work.of(usually)).containsExactly(rare);
        assertThat(work.isPutOff(root)).isFalse();
    }

    private RareWork given(Integer... roots) {
        return new RareWork(
                IntStream.range(0, nodes.size()).mapToObj(nodes::get).toList(), List.of(roots));
    }
}
