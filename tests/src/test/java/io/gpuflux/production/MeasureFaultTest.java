package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.conformance.measure.RandomMeasuresTest;
import io.gpuflux.testing.Invariants;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Measures under a driver that fails in the middle of a batch: before its reduction, or as its results come back. */
@Tag("two-devices")
@ExtendWith(Invariants.class)
class MeasureFaultTest {
    /** An even seed has no filter, so that devices count by cell. */
    private static final int SEED = 4;

    @ParameterizedTest
    @CsvSource({"launch, 5", "launch, 42", "read, 3", "write, 9"})
    void aFailedCallLosesAndRepeatsNothing(String method, int number) {
        AtomicInteger failures = new AtomicInteger();
        try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
            rig.driver.disturb(call -> {
                if (call.method().equals(method) && call.number() == number) {
                    failures.incrementAndGet();
                    throw call.failure();
                }
            });

            RandomMeasuresTest.run(rig.operators(), SEED, 8, 1500);

            assertThat(failures).hasValue(1);
            assertThat(rig.stats().jvmBatches()).isZero();
        }
    }
}
