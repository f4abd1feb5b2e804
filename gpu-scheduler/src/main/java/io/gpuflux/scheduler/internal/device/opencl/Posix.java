package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few calls into the C library that Java 17 has no way to make. Not for Windows. */
final class Posix {
    private static final int RTLD_LAZY = 1;
    private static final int RTLD_NOLOAD = 4;
    private static final NativeLibrary LIBC = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);

    // Taken from the C library itself: the process's own may be libjsig's, which hides the real handlers.
    private static final Function SIGACTION = LIBC.getFunction("sigaction");
    private static final Function DLADDR = NativeLibrary.getProcess().getFunction("dladdr");

    private Posix() {}

    static boolean sigaction(int signal, @Nullable Pointer action, @Nullable Pointer previous) {
        return SIGACTION.invokeInt(new Object[] {signal, action, previous}) == 0;
    }

    /** Sets an environment variable, unless it is set already. */
    static void setDefault(String name, String value) {
        LIBC.getFunction("setenv").invokeInt(new Object[] {name, value, 0});
    }

    static void set(String name, String value) {
        LIBC.getFunction("setenv").invokeInt(new Object[] {name, value, 1});
    }

    static void unset(String name) {
        LIBC.getFunction("unsetenv").invokeInt(new Object[] {name});
    }

    /** Returns whether a library is loaded, under this name or with it as its soname. If so, it stays for good. */
    static boolean isLoaded(String library) {
        return NativeLibrary.getProcess()
                        .getFunction("dlopen")
                        .invokePointer(new Object[] {library, RTLD_LAZY | RTLD_NOLOAD})
                != null;
    }

    static int userId() {
        return LIBC.getFunction("geteuid").invokeInt(new Object[0]);
    }

    /** Loads a library for good, and returns whether it could. It searches only where the system does, unlike JNA. */
    static boolean load(String library) {
        return NativeLibrary.getProcess().getFunction("dlopen").invokePointer(new Object[] {library, RTLD_LAZY})
                != null;
    }

    /** Returns whether a library of the process's exports a function to all the others. */
    static boolean isDefined(String function) {
        try {
            NativeLibrary.getProcess().getFunction(function);
            return true;
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
    }

    /** Finds a function in a library that is loaded already. JNA's own flags would make all its symbols global. */
    static Function function(String library, String name) {
        return NativeLibrary.getInstance(library, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY | RTLD_NOLOAD))
                .getFunction(name);
    }

    /** Returns the file name of the library that holds an address, or "" if none does. */
    static String libraryAt(long address) {
        try (Memory info = new Memory(4L * Native.POINTER_SIZE)) {
            if (DLADDR.invokeInt(new Object[] {new Pointer(address), info}) == 0) {
                return "";
            }
            String path = info.getPointer(0).getString(0);
            return path.substring(path.lastIndexOf('/') + 1);
        }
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
