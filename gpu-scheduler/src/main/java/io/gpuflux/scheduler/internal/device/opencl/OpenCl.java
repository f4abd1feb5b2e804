package io.gpuflux.scheduler.internal.device.opencl;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import java.io.File;
import java.lang.System.Logger.Level;
import java.util.Objects;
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

    private OpenCl() {}

    /**
     * Returns the real driver.
     *
     * @throws DeviceException if OpenCL cannot be loaded, with the same reason each time
     */
    public static synchronized Driver load() {
        if (driver == null && failure == null) {
            try {
                ProcessGuard guard = new ProcessGuard();
                if (guard.call(OpenCl::hasLoader)) {
                    guard.call(OpenCl::loadJocl);
                    guard.holdExit();
                    driver = new JoclDriver(guard);
                } else {
                    failure = "No OpenCL loader (" + System.mapLibraryName("OpenCL") + ") is installed. "
                            + (Platform.isLinux() ? LOADER_REMEDY : "A GPU's driver brings one.");
                }
            } catch (LinkageError | RuntimeException | OutOfMemoryError e) {
                LOG.log(Level.DEBUG, "OpenCL could not be loaded", e);
                failure = "OpenCL could not be loaded: "
                        + e.toString().lines().findFirst().orElse("") + ". " + DriverProblems.ofUnpacking();
            }
        }
        if (driver == null) {
            throw new DeviceException(Objects.requireNonNull(failure));
        }
        return driver;
    }

    /** Returns whether the JDK's libjsig is loaded, which keeps other libraries from replacing the JVM's handlers. */
    public static boolean chainsSignals() {
        return !Platform.isWindows() && Posix.isDefined("JVM_begin_signal_setting");
    }

    /** Returns the id of the user that the process acts as. Not for Windows. */
    public static int userId() {
        return Posix.userId();
    }

    /** JOCL's native code prints to the console for each loader that it fails to find, so look before it does. */
    private static boolean hasLoader() {
        if (Platform.isLinux()) {
            // These are the names that JOCL tries, in its order.
            return Posix.load("libOpenCL.so.1") || Posix.load("libOpenCL.so");
        }
        try {
            NativeLibrary.getInstance("OpenCL");
            return true;
        } catch (UnsatisfiedLinkError e) {
            LOG.log(Level.DEBUG, "There is no OpenCL loader", e);
            return false;
        }
    }

    /** Left alone, JOCL unpacks its library to a fixed name in the temp folder, and loads whatever it finds there. */
    private static String loadJocl() {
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
