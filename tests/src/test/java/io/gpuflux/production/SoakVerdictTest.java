package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.production.Soak.Gauge;
import io.gpuflux.production.Soak.Reading;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SoakVerdictTest {
    @Test
    void warmingUpAndSpikesAreFlat() {
        assertThat(growing(i -> new Reading(500 + 20 * Math.min(i, 9), i == 25 ? 200 : 20, 30 + i % 3)))
                .isEmpty();
    }

    @Test
    void eachSteadyLeakIsFound() {
        assertThat(growing(i -> new Reading(500 + 3 * i, 20, 30))).containsExactly(Gauge.RESIDENT_MIB);
        assertThat(growing(i -> new Reading(500, 20 + i, 30))).containsExactly(Gauge.LIVE_HEAP_MIB);
        assertThat(growing(i -> new Reading(500, 20, 30 + i))).containsExactly(Gauge.THREADS);
    }

    private static List<Gauge> growing(IntFunction<Reading> reading) {
        List<Reading> readings = IntStream.range(0, 30).mapToObj(reading).toList();
        return Arrays.stream(Gauge.values())
                .filter(gauge -> !gauge.isFlat(readings))
                .toList();
    }
}
