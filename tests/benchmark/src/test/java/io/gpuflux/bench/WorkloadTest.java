package io.gpuflux.bench;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class WorkloadTest {
    private final Workload workload = new Workload("pair", 0, () -> 2, Digests::array, 1e-9)
            .baseline("reference", () -> results -> results.accept(new double[] {1, 2}));

    @Test
    void acceptsAContenderThatAgrees() {
        assertThatCode(() -> workload.verify("same", results -> results.accept(new double[] {1, 2 + 1e-12})))
                .doesNotThrowAnyException();
    }

    @Test
    void refusesAContenderWithValuesInTheWrongPlaces() {
        assertThatThrownBy(() -> workload.verify("swapped", results -> results.accept(new double[] {2, 1})))
                .hasMessageContaining("swapped gave");
    }

    @Test
    void refusesAContenderWithAWrongSign() {
        assertThatThrownBy(() -> workload.verify("negated", results -> results.accept(new double[] {1, -2})))
                .hasMessageContaining("negated gave");
    }

    @Test
    void refusesAContenderThatSkipsItsWork() {
        assertThatThrownBy(() -> workload.verify("idle", results -> {})).hasMessageContaining("0 results");
    }
}
