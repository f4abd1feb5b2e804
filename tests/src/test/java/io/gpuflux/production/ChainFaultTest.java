package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.conformance.frames.RandomChain;
import io.gpuflux.testing.Invariants;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Scans, taps and live values under a driver that fails: no step is lost or repeated. */
@Tag("two-devices")
@ExtendWith(Invariants.class)
class ChainFaultTest {
    private static final long SEED = Long.getLong("gpuflux.chains.seed", 1);
    private static final int CHAINS = Integer.getInteger("gpuflux.chains.count", 2);
    private static final int RUNS = 4;

    /** The calls that every batch makes, before its kernels and after them. */
    private static final Set<String> CALLS = Set.of("write", "launch", "finish", "read");

    @Test
    void retriesAndTheLossOfADeviceChangeNoResult() {
        Random random = new Random(SEED);
        List<RandomChain> chains = LongStream.iterate(SEED, seed -> seed + 1)
                .mapToObj(RandomChain::new)
                .filter(RandomChain::hasScanAndSets)
                .limit(CHAINS)
                .toList();
        for (RandomChain chain : chains) {
            try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
                AtomicInteger calls = new AtomicInteger();
                for (int run = 0; run < RUNS; run++) {
                    int failing = calls.get() + random.nextInt(1, 8);
                    rig.driver.disturb(call -> {
                        if (CALLS.contains(call.method()) && calls.incrementAndGet() == failing) {
                            throw call.failure();
                        }
                    });
                    chain.verify(rig.operators());
                }
                assertThat(rig.stats().retries()).as("retries of %s", chain).isPositive();

                // The device that makes a certain call fails from then on, in the middle of the stream.
                int last = calls.get() + random.nextInt(2, 6);
                AtomicInteger lost = new AtomicInteger(-1);
                rig.driver.disturb(call -> {
                    if (CALLS.contains(call.method()) && calls.incrementAndGet() >= last) {
                        lost.compareAndSet(-1, call.device());
                        if (call.device() == lost.get()) {
                            throw call.failure();
                        }
                    }
                });
                chain.verify(rig.operators());
                assertThat(lost.get()).as("the device that was lost").isNotNegative();
                assertThat(rig.batchesOn(1 - lost.get())).isPositive();
            }
        }
    }
}
