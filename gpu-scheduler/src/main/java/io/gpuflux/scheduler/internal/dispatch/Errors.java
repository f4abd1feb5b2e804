package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import reactor.core.Exceptions;

/** Turns whatever was thrown into what a subscriber gets. Reactor would leave it hanging on a fatal error. */
final class Errors {
    private Errors() {}

    static RejectedExecutionException disposed() {
        return new RejectedExecutionException("The GpuScheduler is disposed");
    }

    static RuntimeException onJvm(Throwable thrown) {
        return thrown instanceof RuntimeException exception && !Exceptions.isFatal(thrown)
                ? exception
                : new IllegalStateException("A batch failed in the JVM: " + thrown, thrown);
    }

    static RuntimeException onDevice(DeviceInfo device, Throwable thrown) {
        if (thrown instanceof UnfitException unfit) {
            return unfit.reported();
        }
        if (thrown instanceof DeviceException named
                && String.valueOf(named.getMessage()).contains(device.name())) {
            // Many streams may get one failed build's exception, and Reactor adds to the one that it is given.
            return new DeviceException(String.valueOf(named.getMessage()), named);
        }
        String what = thrown instanceof DeviceException ? String.valueOf(thrown.getMessage()) : thrown.toString();
        return new DeviceException(label(device) + " failed: " + what, thrown);
    }

    static String label(DeviceInfo device) {
        return "Device #" + device.id() + " (" + device.name() + ")";
    }

    /** Whether the user asked for something that cannot be done, which no other place may hide. */
    static boolean isBadTuning(Throwable thrown) {
        return thrown instanceof UnfitException unfit && unfit.reported() instanceof IllegalArgumentException;
    }

    static Throwable unwrap(Throwable thrown) {
        Throwable cause = thrown.getCause();
        return thrown instanceof CompletionException && cause != null ? cause : thrown;
    }
}
