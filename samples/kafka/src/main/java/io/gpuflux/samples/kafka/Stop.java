package io.gpuflux.samples.kafka;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Turns Ctrl-C and SIGTERM into a flag, and holds the JVM's exit until the command has cleaned up. */
final class Stop implements BooleanSupplier, AutoCloseable {
    private final CountDownLatch cleanedUp = new CountDownLatch(1);
    private volatile boolean requested;

    static Stop onShutdown() {
        Stop stop = new Stop();
        Runtime.getRuntime().addShutdownHook(new Thread(stop::requestAndWait, "stop"));
        return stop;
    }

    @Override
    public boolean getAsBoolean() {
        return requested;
    }

    @Override
    public void close() {
        cleanedUp.countDown();
    }

    private void requestAndWait() {
        requested = true;
        try {
            if (!cleanedUp.await(1, TimeUnit.MINUTES)) {
                System.err.println("Gave up waiting for the clean-up");
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
