package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What can be said of the generated text without a device. */
class SourceTest {
    private final HelperLibrary library = new HelperLibrary(4);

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
        Emitter.emit(applied(Op.EXP, Type.DOUBLE), 8, library);
        Emitter.emit(applied(Op.EXP, Type.DOUBLE), 8, library);
        Emitter.emit(applied(Op.EXP, Type.DOUBLE), 1, library);

        assertThat(library.source())
                .containsOnlyOnce("double8 gf_exp_double8(")
                .containsOnlyOnce("double gf_exp_double(")
                .containsSubsequence("FP_CONTRACT OFF", "double8 gf_fma_double8(", "double8 gf_exp_double8(")
                .doesNotContain("gf_log", "float");
    }

    @Test
    void callsABuiltInAtOneWidthWhateverTheCallers() {
        for (int width : new int[] {1, 2, 4, 8, 16}) {
            Emitter.emit(applied(Op.SINH, Type.FLOAT), width, library);
        }

        assertThat(library.source())
                .containsOnlyOnce(" sinh(")
                .containsPattern("volatile float4 hidden_a = a;\\s+return sinh\\(hidden_a\\)");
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
