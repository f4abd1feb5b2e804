package io.gpuflux.scheduler.internal.device.opencl;

import io.gpuflux.scheduler.DeviceException;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Some native code, or why it cannot be loaded. It is not thread-safe: {@link OpenCl}'s lock guards it. */
final class LoadedOnce<T> {
    private static final System.Logger LOG = System.getLogger(OpenCl.class.getName());

    private final Supplier<T> loading;
    private @Nullable T loaded;
    private @Nullable String failure;

    LoadedOnce(Supplier<T> loading) {
        this.loading = loading;
    }

    /**
     * Loads the code, unless that has been tried.
     *
     * @throws DeviceException if it fails, with the same reason each time. Only a want of memory is tried again
     */
    T get() {
        if (loaded == null && failure == null) {
            try {
                loaded = loading.get();
            } catch (DeviceException explained) {
                failure = explained.getMessage();
            } catch (LinkageError | RuntimeException e) {
                failure = notLoaded(e) + " " + DriverProblems.ofUnpacking();
            } catch (OutOfMemoryError passing) {
                throw new DeviceException(notLoaded(passing) + " The next scheduler will try again.", passing);
            }
        }
        if (loaded == null) {
            throw new DeviceException(Objects.requireNonNull(failure));
        }
        return loaded;
    }

    private static String notLoaded(Throwable cause) {
        LOG.log(Level.DEBUG, "OpenCL could not be loaded", cause);
        return "OpenCL could not be loaded: "
                + cause.toString().lines().findFirst().orElse("") + ".";
    }
}
