package io.gpuflux.scheduler.internal.device.opencl;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.jna.Platform;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import java.io.File;
import java.lang.System.Logger.Level;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Objects;
import java.util.Optional;
import org.jocl.CL;
import org.jspecify.annotations.Nullable;

/** Loads the native code, once for the process. */
public final class OpenCl {
    private static final System.Logger LOG = System.getLogger(OpenCl.class.getName());
    private static final String LOADER_REMEDY =
            "Install the package ocl-icd-libopencl1, or ocl-icd; in a container, in the image.";
    private static final String UNIQUE_NAMES = "uniqueLibraryNames";

    @GuardedBy("OpenCl.class")
    private static @Nullable Driver driver;

    @GuardedBy("OpenCl.class")
    private static @Nullable String failure;

    @GuardedBy("OpenCl.class")
    private static boolean joclTried;

    @GuardedBy("OpenCl.class")
    private static @Nullable String joclFailure;

    private OpenCl() {}

    /**
     * Returns the real driver.
     *
     * @throws DeviceException if OpenCL cannot be loaded, with the same reason each time
     */
    public static Driver load() {
        Driver loaded = loadForListing();
        loadJocl();
        return loaded;
    }

    /**
     * Returns the same driver, which can list and describe devices even before {@link #loadJocl}.
     *
     * @throws DeviceException if OpenCL cannot be loaded, with the same reason each time
     */
    public static synchronized Driver loadForListing() {
        if (driver == null && failure == null) {
            try {
                ProcessGuard guard = new ProcessGuard();
                Optional<IcdLoader> loader = guard.call(IcdLoader::find);
                if (loader.isPresent()) {
                    driver = new JoclDriver(guard, loader.get());
                } else {
                    failure = "No OpenCL loader (" + System.mapLibraryName("OpenCL") + ") is installed. "
                            + (Platform.isLinux() ? LOADER_REMEDY : "A GPU's driver brings one.");
                }
            } catch (LinkageError | RuntimeException | OutOfMemoryError e) {
                failure = notLoaded(e);
            }
        }
        if (driver == null) {
            throw new DeviceException(Objects.requireNonNull(failure));
        }
        return driver;
    }

    /**
     * Loads JOCL's native code, which all but listing devices needs. From then on JOCL's class loader is never collected.
     *
     * @throws DeviceException if that fails, with the same reason each time
     */
    public static synchronized void loadJocl() {
        if (!joclTried) {
            joclTried = true;
            try {
                apartFromTheCaller(OpenCl::unpackJocl);
            } catch (LinkageError | RuntimeException | OutOfMemoryError e) {
                joclFailure = notLoaded(e);
            }
        }
        if (joclFailure != null) {
            throw new DeviceException(joclFailure);
        }
    }

    /** Returns whether the JDK's libjsig is loaded, which keeps other libraries from replacing the JVM's handlers. */
    public static boolean chainsSignals() {
        return !Platform.isWindows() && Posix.isDefined("JVM_begin_signal_setting");
    }

    /** Returns the id of the user that the process acts as. Not for Windows. */
    public static int userId() {
        return Posix.userId();
    }

    private static String notLoaded(Throwable cause) {
        LOG.log(Level.DEBUG, "OpenCL could not be loaded", cause);
        return "OpenCL could not be loaded: "
                + cause.toString().lines().findFirst().orElse("") + ". " + DriverProblems.ofUnpacking();
    }

    /**
     * JOCL makes a shutdown hook as it loads. Such a thread keeps its maker's context class loader and, before Java 24,
     * the loader of each class on its maker's stack, which would be the application's.
     */
    @SuppressWarnings("removal")
    private static void apartFromTheCaller(PrivilegedAction<String> loading) {
        Thread thread = Thread.currentThread();
        ClassLoader callers = thread.getContextClassLoader();
        thread.setContextClassLoader(OpenCl.class.getClassLoader());
        try {
            if (Runtime.version().feature() < 24) {
                AccessController.doPrivileged(loading);
            } else {
                loading.run();
            }
        } finally {
            thread.setContextClassLoader(callers);
        }
    }

    /** Left alone, JOCL unpacks its library to a fixed name in the temp folder, and loads whatever it finds there. */
    private static String unpackJocl() {
        String before = System.setProperty(UNIQUE_NAMES, "true");
        try {
            return CL.stringFor_errorCode(CL.CL_SUCCESS);
        } finally {
            if (before == null) {
                System.clearProperty(UNIQUE_NAMES);
            } else {
                System.setProperty(UNIQUE_NAMES, before);
            }
            deleteUnpacked();
        }
    }

    /** JOCL deletes its copy at exit, which a killed process never reaches. Linux lets it go as soon as it is loaded. */
    private static void deleteUnpacked() {
        if (Platform.isLinux()) {
            for (String path : Posix.loadedLibraries("libJOCL")) {
                if (path.matches(".*-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.so")) {
                    new File(path).delete();
                }
            }
        }
    }
}
