package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A native library that stays loaded for good.
 *
 * <p>JNA's {@link NativeLibrary} and {@code Memory}, and its conversion of strings, start a cleaner thread. That keeps
 * JNA's class loader, which may be the application's, for as long as one of them is reachable and half a minute more.
 * So this calls the two methods beneath {@code NativeLibrary} itself, wherever JNA's module lets it.
 */
interface SharedLibrary {
    /** Leaves the choice of {@code dlopen}'s flags to JNA, which makes the library's symbols global. */
    int DEFAULT_FLAGS = -1;

    /** Returns a function by its name, or throws {@link UnsatisfiedLinkError} if the library has none. */
    Function function(String name);

    /**
     * Opens a library by its file name, or with null the process itself. It searches only where the system does.
     *
     * @throws UnsatisfiedLinkError if there is none
     */
    static SharedLibrary open(@Nullable String file, int flags) {
        MethodHandle open;
        MethodHandle find;
        try {
            // Reflection would resolve all of Native's methods, and some name AWT, which a trimmed runtime lacks.
            MethodHandles.Lookup jna = MethodHandles.privateLookupIn(Native.class, MethodHandles.lookup());
            open = jna.findStatic(Native.class, "open", MethodType.methodType(long.class, String.class, int.class));
            find = jna.findStatic(
                    Native.class, "findSymbol", MethodType.methodType(long.class, long.class, String.class));
        } catch (IllegalAccessException closed) {
            return NativeLibrary.getInstance(file, Map.of(Library.OPTION_OPEN_FLAGS, flags))::getFunction;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("This version of JNA lacks a method: " + e.getMessage(), e);
        }
        long handle = call(open, file, flags);
        return name -> Function.getFunction(new Pointer(call(find, handle, name)));
    }

    private static long call(MethodHandle method, @Nullable Object first, Object second) {
        try {
            return (long) method.invoke(first, second);
        } catch (Throwable e) {
            throw e instanceof Error error ? error : new LinkageError(method + " failed", e);
        }
    }
}
