package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** Turns whatever was thrown into what a subscriber gets. Reactor would leave it hanging on a fatal error. */
final class Errors {
    /** A chain of causes may be a cycle. */
    private static final int MOST_CAUSES = 16;

    private Errors() {}

    static RejectedExecutionException disposed() {
        return new RejectedExecutionException("The GpuScheduler is disposed");
    }

    static DeviceException noneIsExact(Profile profile) {
        StringBuilder message = new StringBuilder("No device can give Java's results for this pipeline.");
        profile.unfit.forEach(
                (device, reason) -> message.append(" " + device.traits().label() + ": " + reason + "."));
        return new DeviceException(message + " Backend.AUTO would run it on the JVM.");
    }

    /** For what Java code threw, which is no driver's fault. */
    static RuntimeException inJava(Throwable thrown) {
        return thrown instanceof RuntimeException exception && !Exceptions.isFatal(thrown)
                ? exception
                : new IllegalStateException("A batch failed in the JVM: " + thrown, thrown);
    }

    /**
     * Returns the error of a full heap that is among the causes, or null. Only its message tells it from a want of native
     * memory or of threads, which the JVM back end may not share.
     */
    static @Nullable OutOfMemoryError fullHeap(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++) {
            if (cause instanceof OutOfMemoryError error) {
                String message = String.valueOf(error.getMessage());
                if (message.startsWith("Java heap space") || message.startsWith("GC overhead limit")) {
                    return error;
                }
            }
            cause = cause.getCause();
        }
        return null;
    }

    /** A {@link DeviceException} names a device that users see listed. */
    static RuntimeException onDevice(Traits device, Throwable thrown) {
        DeviceInfo info = device.info();
        if (thrown instanceof UnfitException unfit) {
            return unfit.reported();
        }
        if (info == null) {
            return inJava(thrown);
        }
        OutOfMemoryError full = fullHeap(thrown);
        if (full != null) {
            return inJava(full);
        }
        String what = thrown instanceof DeviceException ? String.valueOf(thrown.getMessage()) : thrown.toString();
        boolean named = thrown instanceof DeviceException && what.contains(info.name());
        // Always a new one: many streams may get one failed build's exception, and Reactor adds to what it is given.
        return new DeviceException(named ? what : device.label() + " failed: " + what, thrown);
    }

    /** Whether the user asked for something that cannot be done, which no other device may hide. */
    static boolean isBadTuning(Throwable thrown) {
        return thrown instanceof UnfitException unfit && unfit.reported() instanceof IllegalArgumentException;
    }

    /** Returns what made a build fail. An illegal argument there is a tuning that the built kernels cannot take. */
    static Throwable ofBuild(Throwable thrown) {
        Throwable cause =
                thrown instanceof CompletionException ? Objects.requireNonNullElse(thrown.getCause(), thrown) : thrown;
        return cause instanceof IllegalArgumentException badTuning ? new UnfitException(badTuning) : cause;
    }
}
