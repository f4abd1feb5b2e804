package io.gpuflux.production;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what other threads do. The limit is only there to turn a hang into a failure. */
final class Await {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private Await() {}

    static void until(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("Waited in vain until " + what);
            }
            LockSupport.parkNanos(100_000);
        }
    }
}
