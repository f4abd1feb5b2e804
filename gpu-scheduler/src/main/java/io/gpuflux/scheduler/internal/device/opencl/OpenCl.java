package io.gpuflux.scheduler.internal.device.opencl;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.jna.Platform;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.io.File;
import java.security.PrivilegedAction;
import org.jocl.CL;

/** Loads the native code, once for the process. */
public final class OpenCl {
    private static final String LOADER_REMEDY =
            "Install the package ocl-icd-libopencl1, or ocl-icd; in a container, in the image.";
    private static final String UNIQUE_NAMES = "uniqueLibraryNames";

    @GuardedBy("OpenCl.class")
    private static final LoadedOnce<Driver> DRIVER = new LoadedOnce<>(OpenCl::findDriver);

    @GuardedBy("OpenCl.class")
    private static final LoadedOnce<String> JOCL = new LoadedOnce<>(() -> apartFromTheCaller(OpenCl::unpackJocl));

    private OpenCl() {}

    /**
     * Returns the real driver.
     *
     * @throws DeviceException if OpenCL cannot be loaded, with the same reason each time, unless memory ran out
     */
    public static Driver load() {
        Driver loaded = loadForListing();
        loadJocl();
        return loaded;
    }

    /**
     * Returns the same driver, which can list and describe devices even before {@link #loadJocl}.
     *
     * @throws DeviceException if OpenCL cannot be loaded, with the same reason each time, unless memory ran out
     */
    public static synchronized Driver loadForListing() {
        return DRIVER.get();
    }

    /**
     * Loads JOCL's native code, which all but listing devices needs. From then on JOCL's class loader is never collected.
     *
     * @throws DeviceException if that fails, with the same reason each time, unless memory ran out
     */
    public static synchronized void loadJocl() {
        JOCL.get();
    }

    /** Returns whether the JDK's libjsig is loaded, which keeps other libraries from replacing the JVM's handlers. */
    public static boolean chainsSignals() {
        return !Platform.isWindows() && Posix.isDefined("JVM_begin_signal_setting");
    }

    /** Returns the id of the user that the process acts as. Not for Windows. */
    public static int userId() {
        return Posix.userId();
    }

    private static Driver findDriver() {
        ProcessGuard guard = new ProcessGuard();
        IcdLoader loader = guard.call(IcdLoader::find)
                .orElseThrow(() -> new DeviceException("No OpenCL loader (" + System.mapLibraryName("OpenCL")
                        + ") is installed. " + (Platform.isLinux() ? LOADER_REMEDY : "A GPU's driver brings one.")));
        return new JoclDriver(guard, loader);
    }

    /** JOCL makes a shutdown hook as it loads, and that thread must keep none of the application's class loaders. */
    private static String apartFromTheCaller(PrivilegedAction<String> loading) {
        Thread thread = Thread.currentThread();
        ClassLoader callers = thread.getContextClassLoader();
        thread.setContextClassLoader(OpenCl.class.getClassLoader());
        try {
            return Daemon.apartFromTheStack(loading);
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
