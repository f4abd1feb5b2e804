package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few calls into the C library that Java 17 has no way to make. Not for Windows. */
final class Posix {
    static final int RTLD_LAZY = 1;
    private static final int RTLD_NOLOAD = 4;
    private static final SharedLibrary PROCESS = SharedLibrary.open(null, SharedLibrary.DEFAULT_FLAGS);
    private static final Function SIGACTION = PROCESS.function("sigaction");
    private static final Function DLADDR = PROCESS.function("dladdr");

    private Posix() {}

    static boolean sigaction(int signal, byte @Nullable [] action, byte @Nullable [] previous) {
        return SIGACTION.invokeInt(new Object[] {signal, action, previous}) == 0;
    }

    /** Sets one of the calling thread's attributes, and returns whether it could. Only for Linux. */
    static boolean prctl(int option, long first, long @Nullable [] second) {
        return PROCESS.function("prctl").invokeInt(new Object[] {option, first, second, 0L, 0L}) == 0;
    }

    /** Sets an environment variable, unless it is set already. */
    static void setDefault(String name, String value) {
        PROCESS.function("setenv").invokeInt(new Object[] {text(name), text(value), 0});
    }

    static void set(String name, String value) {
        PROCESS.function("setenv").invokeInt(new Object[] {text(name), text(value), 1});
    }

    static void unset(String name) {
        PROCESS.function("unsetenv").invokeInt(new Object[] {text(name)});
    }

    static int userId() {
        return PROCESS.function("geteuid").invokeInt(new Object[0]);
    }

    /** Returns whether a library is loaded, under this name or with it as its soname. If so, it stays for good. */
    static boolean isLoaded(String library) {
        return dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    }

    /** Loads a library for good, and returns whether it could. */
    static boolean load(String library) {
        return dlopen(library, RTLD_LAZY);
    }

    /** Returns whether a library of the process's exports a function to all the others. */
    static boolean isDefined(String function) {
        try {
            PROCESS.function(function);
            return true;
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
    }

    /** Finds a function in a library that is loaded already. JNA's own flags would make all its symbols global. */
    static Function function(String library, String name) {
        return SharedLibrary.open(library, RTLD_LAZY | RTLD_NOLOAD).function(name);
    }

    /** Returns the file name of the library that holds an address, or "" if none does. */
    static String libraryAt(long address) {
        // A Dl_info, whose first field is the path.
        long[] info = new long[4];
        if (DLADDR.invokeInt(new Object[] {new Pointer(address), info}) == 0) {
            return "";
        }
        String path = new Pointer(info[0]).getString(0);
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static boolean dlopen(String library, int flags) {
        return PROCESS.function("dlopen").invokePointer(new Object[] {text(library), flags}) != null;
    }

    /** Given a string, JNA would start the thread that {@link SharedLibrary} avoids. */
    private static byte[] text(String value) {
        return Native.toByteArray(value);
    }

    /** Returns the paths of the loaded libraries whose names start with a prefix; none where the system cannot say. */
    static List<String> loadedLibraries(String prefix) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.contains("/") && line.startsWith(prefix, line.lastIndexOf('/') + 1))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .toList();
        } catch (IOException e) {
            return List.of();
        }
    }
}
