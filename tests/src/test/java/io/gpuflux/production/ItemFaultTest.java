package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.conformance.items.RandomItemsTest;
import io.gpuflux.testing.Invariants;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Lambdas over items under a driver that fails. The worker that tries a batch again reads its items again. */
@Tag("two-devices")
@ExtendWith(Invariants.class)
class ItemFaultTest {
    @Test
    void failedCallsLoseAndRepeatNothing() throws Exception {
        Set<String> failed = ConcurrentHashMap.newKeySet();
        Map<String, Integer> failing = Map.of("write", 2, "launch", 6, "read", 12);
        try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
            rig.driver.disturb(call -> {
                if (failing.getOrDefault(call.method(), -1) == call.number()) {
                    failed.add(call.method());
                    throw call.failure();
                }
            });

            RandomItemsTest.verify(rig.operators(), 2, 12);

            assertThat(failed).isEqualTo(failing.keySet());
            assertThat(rig.stats().retries()).isGreaterThanOrEqualTo(failing.size());
            assertThat(rig.stats().fallbacks()).isZero();
        }
    }
}
