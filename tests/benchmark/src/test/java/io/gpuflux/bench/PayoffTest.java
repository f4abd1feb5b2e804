package io.gpuflux.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PayoffTest {
    @ParameterizedTest
    @CsvSource({
        "100, 50, 20, 90, 25, pays | 2.500",
        "100, 50, 60, 90, 55, does not pay | 0.909",
        "100, 50, 30, 0, 80, does not pay | 0.625",
        "100, 50, 130, 50, 400, does not pay; AUTO is slower with it | 0.385",
        "100, 50, 20, 90, , FAILED | 2.500"
    })
    void aDevicePaysOnlyIfItRanAndBeatTheFasterJvm(
            long plain, long vector, long auto, long share, Long alone, String cells) {
        List<Timing> timings = new ArrayList<>(List.of(
                timing(OnGpuflux.PLAIN, plain, 0),
                timing(OnGpuflux.DEFAULTS.get(1), vector, 0),
                timing(OnGpuflux.WITH_OPENCL, auto, share)));
        if (alone != null) {
            timings.add(timing(OnGpuflux.ONLY_OPENCL, alone, 100));
        }

        assertThat(Payoff.line(Workloads.named("bins"), 20, new Results.Race("bins", timings)))
                .startsWith("| bins | " + cells + " |");
    }

    @Test
    void everyWorkloadWithATargetIsTakenUpBeforeThoseWithNone() {
        List<String> compared = Workloads.all().stream()
                .map(workload -> workload.name)
                .filter(Comparison::isCompared)
                .toList();
        List<String> order =
                Payoff.inOrderOfValue().stream().map(workload -> workload.name).toList();

        assertThat(order).startsWith("score-bins", Limits.COPY, Limits.TRANSFER);
        assertThat(order.subList(0, compared.size() + Limits.all().size() + 1)).containsAll(compared);
    }

    private static Timing timing(OnGpuflux.Setting setting, long nanos, long onDevice) {
        return new Timing(
                setting.label(), Entrant.Role.GPUFLUX, 1, List.of(new Turn(1, nanos, 0, 0, onDevice, 100 - onDevice)));
    }
}
