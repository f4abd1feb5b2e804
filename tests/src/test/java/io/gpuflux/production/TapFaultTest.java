package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.TappedJob;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch that runs again gives each consumer, and the packed selections, exactly what it would have the first time. */
@Tag("two-devices")
@ExtendWith(Invariants.class)
class TapFaultTest {
    @ParameterizedTest
    @ValueSource(strings = {"write", "clear", "launch", "read"})
    void aFailedCallLosesAndRepeatsNoResult(String method) {
        try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
            AtomicInteger callsLeft = new AtomicInteger();
            rig.driver.disturb(call -> {
                if (call.method().equals(method) && callsLeft.decrementAndGet() == 0) {
                    throw call.failure();
                }
            });
            Random random = new Random(method.hashCode());
            for (int run = 0; run < 4; run++) {
                callsLeft.set(run == 0 ? 1 : random.nextInt(2, 8));
                new TappedJob(random.nextLong(), 2000).verify(rig.operators());
                rig.advance(TwoDevices.IDLE.multipliedBy(10));
            }
            assertThat(rig.stats().deviceFailures()).isPositive();
            assertThat(rig.stats().kernelLaunches()).isPositive();
        }
    }
}
