package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.PortableMath;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What can be said of the generated text without a device. */
class SourceTest {
    private final HelperLibrary library = new HelperLibrary();

    @Test
    void namesTypes() {
        assertThat(ClTypes.name(Type.DOUBLE, 8)).isEqualTo("double8");
        assertThat(ClTypes.name(Type.INT, 1)).isEqualTo("int");
        assertThat(ClTypes.name(Element.BYTE, 16)).isEqualTo("char16");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ClTypes.name(Type.INT, 3))
                .withMessageEndingWith("not 3");
    }

    @Test
    void definesOnlyWhatIsUsedAndEachOnceBeforeItsCallers() {
        Emitter.emit(applied(Op.ABS, Type.LONG), 8, library);
        Emitter.emit(applied(Op.ABS, Type.LONG), 8, library);
        Emitter.emit(applied(Op.ABS, Type.LONG), 1, library);

        assertThat(library.source())
                .containsOnlyOnce("long8 gf_abs_long8(")
                .containsOnlyOnce("long gf_abs_long(")
                .containsSubsequence("FP_CONTRACT OFF", "long8 gf_negate_long8(", "long8 gf_abs_long8(")
                .doesNotContain("gf_add", "float");
    }

    @Test
    void writesARepeatedRareArmOnceAndCallsIt() {
        Nodes nodes = new Nodes();
        int x = nodes.input(Type.DOUBLE, 0);
        for (Op op : List.of(Op.SIN, Op.SIN, Op.EXP, Op.SIN)) {
            x = nodes.apply(op, x);
        }
        Expression code = PortableMath.expand(nodes.build(x, List.of()));

        Emitter emitted = Emitter.emit(code.nodes(), List.of(code.result()), 4, library);

        assertThat(library.source()).containsOnlyOnce("noinline").contains("double4 rare0(");
        assertThat(emitted.statements().lines().filter(line -> line.contains("rare0(")))
                .hasSize(3);
        assertThat(emitted.statements()).doesNotContain("multiply_high");
    }

    @Test
    void refusesAFunctionThatWasNotExpanded() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Emitter.emit(applied(Op.EXP, Type.DOUBLE), 4, library))
                .withMessage("exp is not defined for double");
    }

    @Test
    void refusesAnOperationThatATypeDoesNotHave() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Emitter.emit(applied(Op.SQRT, Type.INT), 4, library))
                .withMessage("sqrt is not defined for int");
    }

    @Test
    void keepsNumbersAndMasksApart() {
        Emitter emitted = Emitter.emit(List.of(new Node.Position(), new Node.Constant(Type.BOOLEAN, 1)), 4, library);

        assertThatIllegalStateException().isThrownBy(() -> emitted.mask(0, Type.INT));
        assertThatIllegalStateException().isThrownBy(() -> emitted.value(1));
    }

    private static List<Node> applied(Op op, Type type) {
        return List.of(new Node.Input(type, 0), new Node.Apply(op, type, List.of(0)));
    }
}
