package io.gpuflux.bench;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.bench.Contender.Numbered;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkloadTest {
    private static final double[] FIRST = {1, 2};
    private static final double[] SECOND = {3, 4};

    private final Workload workload = new Workload("pairs", () -> 4, Digests::array, 1e-9);

    private void verify(Object... results) {
        workload.verify(
                workload.digests(Stream.of(results)::forEach), workload.digests(Stream.of(FIRST, SECOND)::forEach));
    }

    @Test
    void acceptsAContenderThatAgrees() {
        assertThatCode(() -> verify(new double[] {1, 2 + 1e-12}, SECOND)).doesNotThrowAnyException();
    }

    @Test
    void acceptsNumberedResultsInAnyOrder() {
        assertThatCode(() -> verify(new Numbered(1, SECOND), new Numbered(0, FIRST)))
                .doesNotThrowAnyException();
    }

    @Test
    void refusesOtherResultsOutOfOrder() {
        assertThatThrownBy(() -> verify(SECOND, FIRST)).hasMessageContaining("digest of result 0");
    }

    @Test
    void refusesAContenderWithValuesInTheWrongPlaces() {
        assertThatThrownBy(() -> verify(new double[] {2, 1}, SECOND)).hasMessageContaining("digest of result 0");
    }

    @Test
    void refusesAContenderWithAWrongSign() {
        assertThatThrownBy(() -> verify(new double[] {1, -2}, SECOND)).hasMessageContaining("digest of result 0");
    }

    @Test
    void refusesAContenderThatSkipsItsWork() {
        assertThatThrownBy(this::verify).hasMessageContaining("0 results");
    }
}
