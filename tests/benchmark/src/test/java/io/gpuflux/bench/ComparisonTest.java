package io.gpuflux.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.bench.Entrant.Role;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private final Results results = new Results();

    private static Timing timing(String label, Role role, long... nanos) {
        return new Timing(
                label,
                role,
                1,
                LongStream.of(nanos)
                        .mapToObj(time -> new Turn(1, time, 0, 0, 0, 0))
                        .toList());
    }

    private void addProduct(String matrix, long mkl, long withAvx2) {
        results.races.add(new Results.Race(
                "spmv-" + matrix,
                List.of(
                        timing("MKL", Role.PEER, mkl),
                        timing("MKL, AVX2", Role.PEER, withAvx2),
                        timing(OnGpuflux.PLAIN.label(), Role.GPUFLUX, 1, 100, 5000))));
    }

    @Test
    void takesTheGeometricMeanAgainstEachMatrixsFastestPeerOnceAllHaveRun() {
        addProduct("bcsstk33", 400, 900);
        addProduct("luxembourg", 900, 50);
        addProduct("rajat01", 100, 900);
        assertThat(Comparison.all(results)).isEmpty();

        addProduct("bayer10", 100, 900);
        assertThat(Comparison.all(results))
                .satisfiesExactly(
                        mkl -> {
                            assertThat(mkl.ratios()).containsOnlyKeys(SetUp.PLAIN);
                            assertThat(mkl.ratios().get(SetUp.PLAIN).value()).isCloseTo(Math.sqrt(6), within(1e-12));
                            assertThat(mkl.isMet(SetUp.PLAIN)).contains(true);
                        },
                        fastest -> assertThat(fastest.ratios().get(SetUp.PLAIN).value())
                                .isCloseTo(Math.pow(2, 0.25), within(1e-12)));
    }

    @Test
    void findsThePeerOfEveryRowAmongItsWorkloadsUsualContenders() {
        for (Workload workload : Workloads.all()) {
            results.races.add(new Results.Race(
                    workload.name,
                    workload.entrants.values().stream()
                            .filter(Entrant::usual)
                            .map(entrant -> timing(entrant.label(), entrant.role(), 1))
                            .toList()));
        }
        // The rows of spmv need the data folder.
        assertThat(Comparison.all(results))
                .filteredOn(row -> !row.title().startsWith("spmv"))
                .hasSize(14)
                .allSatisfy(row -> assertThat(row.ratios()).containsOnlyKeys(SetUp.values()));
    }
}
