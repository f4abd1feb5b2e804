package io.gpuflux.internal.stream;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Runs work with the thread-locals that automatic context propagation gives a {@code map}. Reactor sets them around the
 * signals that an operator sends, but combiners and the like run before there is a signal. Its {@code contextWrite} also
 * sets them around a subscription, so the work runs inside one, and gpuflux needs no dependency of its own for this.
 *
 * <p>Only the thread that made a scope touches its state.
 */
final class ThreadLocalScope {
    private final Thread caller = Thread.currentThread();
    private final BooleanSupplier work;
    private boolean started;
    private boolean result;
    private @Nullable Throwable thrown;

    private ThreadLocalScope(BooleanSupplier work) {
        this.work = work;
    }

    /** Runs the work once, on this thread, and returns or throws what it does. */
    static boolean call(Context context, BooleanSupplier work) {
        ThreadLocalScope scope = new ThreadLocalScope(work);
        Mono.fromRunnable(scope::run).contextWrite(context).subscribe();
        // A global hook may have moved that subscription to another thread, or an accessor may have failed.
        scope.run();
        if (scope.thrown != null) {
            throw ThreadLocalScope.<RuntimeException>unchecked(scope.thrown);
        }
        return scope.result;
    }

    private void run() {
        if (Thread.currentThread().equals(caller) && !started) {
            started = true;
            try {
                result = work.getAsBoolean();
            } catch (Throwable failure) {
                thrown = failure;
            }
        }
    }

    // A subscriber in another JVM language may throw a checked exception.
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T extends Throwable> T unchecked(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
