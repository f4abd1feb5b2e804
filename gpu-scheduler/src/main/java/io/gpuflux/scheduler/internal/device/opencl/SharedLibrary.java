package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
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
        Method open = method("open", String.class, int.class);
        Method find = method("findSymbol", long.class, String.class);
        if (!open.trySetAccessible() || !find.trySetAccessible()) {
            return NativeLibrary.getInstance(file, Map.of(Library.OPTION_OPEN_FLAGS, flags))::getFunction;
        }
        long handle = call(open, file, flags);
        return name -> Function.getFunction(new Pointer(call(find, handle, name)));
    }

    private static Method method(String name, Class<?>... parameters) {
        try {
            return Native.class.getDeclaredMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new LinkageError("This version of JNA has no Native." + name, e);
        }
    }

    private static long call(Method method, @Nullable Object first, Object second) {
        try {
            return (Long) method.invoke(null, first, second);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Error error ? error : new LinkageError(method + " failed", e);
        } catch (IllegalAccessException e) {
            throw new LinkageError(method + " is out of reach", e);
        }
    }
}
