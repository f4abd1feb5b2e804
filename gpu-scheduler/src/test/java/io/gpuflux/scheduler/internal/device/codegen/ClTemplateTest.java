package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ClTemplateTest {
    @Test
    void fillsEveryHoleWithItsValueAsItIs() {
        ClTemplate template = new ClTemplate("test", "${a} + ${b} * ${a}");

        assertThat(template.fill(Map.of("a", 2, "b", "$1 \\ ${a}", "unused", 0)))
                .isEqualTo("2 + $1 \\ ${a} * 2");
    }

    @Test
    void indentsLaterLinesLikeTheLineOfTheHole() {
        ClTemplate template = new ClTemplate("test", "{\n    x = ${body}\n}");

        assertThat(template.fill(Map.of("body", "a;\n  b;\n\nc;\n"))).isEqualTo("{\n    x = a;\n      b;\n\n    c;\n}");
    }

    @Test
    void namesTheHoleThatHasNoValue() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new ClTemplate("map.cl", "${a} ${b}").fill(Map.of("a", 1)))
                .withMessage("map.cl has no value for ${b}");
    }

    @Test
    void readsAResourceOnce() {
        assertThat(ClTemplate.load(HelperLibrary.class, "prelude.cl"))
                .isSameAs(ClTemplate.load(HelperLibrary.class, "prelude.cl"));
    }

    @Test
    void namesTheResourceThatIsMissing() {
        assertThatIllegalStateException()
                .isThrownBy(() -> ClTemplate.load(HelperLibrary.class, "absent.cl"))
                .withMessageContaining("absent.cl");
    }
}
