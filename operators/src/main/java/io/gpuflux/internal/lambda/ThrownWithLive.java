package io.gpuflux.internal.lambda;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands for what a lambda that reads live values throws, until the subscription, which knows the values that the
 * element saw, asks for the real exception. Any thread may use it.
 */
public final class ThrownWithLive extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Supplier<Throwable> thrower;

    /** The slices of an array share one failure, for which the lambda is called once. */
    private @Nullable Throwable real;

    ThrownWithLive(Supplier<Throwable> thrower) {
        super("A lambda that reads live values threw");
        this.thrower = thrower;
    }

    public synchronized Throwable with(LiveView values) {
        if (real == null) {
            real = values.showing(thrower);
        }
        return real;
    }
}
