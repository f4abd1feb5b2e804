package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The calls into the OpenCL loader that list and describe devices. They go through JNA, because JOCL's native code
 * keeps its class loader for good: an application that only looks at its devices can then still be unloaded.
 */
final class IcdLoader {
    private static final System.Logger LOG = System.getLogger(IcdLoader.class.getName());

    /** JOCL's constant has 64 bits set, which Mesa's rusticl refuses. */
    static final long ALL_DEVICE_TYPES = 0xFFFFFFFFL;

    private static final int PLATFORM_NAME = 0x0902;

    private final Function getPlatformIds;
    private final Function getPlatformInfo;
    private final Function getDeviceIds;
    private final Function getDeviceInfo;

    private IcdLoader(SharedLibrary library) {
        getPlatformIds = library.function("clGetPlatformIDs");
        getPlatformInfo = library.function("clGetPlatformInfo");
        getDeviceIds = library.function("clGetDeviceIDs");
        getDeviceInfo = library.function("clGetDeviceInfo");
    }

    /** Tries the names that JOCL does, in its order. JOCL itself would print to the console for each that it fails to find. */
    static Optional<IcdLoader> find() {
        List<String> names = Platform.isWindows()
                ? List.of("OpenCL.dll")
                : Platform.isMac()
                        ? List.of("/System/Library/Frameworks/OpenCL.framework/OpenCL")
                        : List.of("libOpenCL.so.1", "libOpenCL.so");
        for (String name : names) {
            try {
                int flags = Platform.isWindows() ? SharedLibrary.DEFAULT_FLAGS : Posix.RTLD_LAZY;
                return Optional.of(new IcdLoader(SharedLibrary.open(name, flags)));
            } catch (UnsatisfiedLinkError e) {
                LOG.log(Level.DEBUG, "There is no " + name, e);
            }
        }
        return Optional.empty();
    }

    /** Returns the platforms' addresses. */
    List<Long> platforms() {
        return list(
                "clGetPlatformIDs", (ids, count) -> getPlatformIds.invokeInt(new Object[] {length(ids), ids, count}));
    }

    List<Long> devices(long platform) {
        return list(
                "clGetDeviceIDs",
                (ids, count) -> getDeviceIds.invokeInt(
                        new Object[] {new Pointer(platform), ALL_DEVICE_TYPES, length(ids), ids, count}));
    }

    byte[] platformName(long platform) {
        return ask("clGetPlatformInfo", getPlatformInfo, platform, PLATFORM_NAME);
    }

    byte[] deviceInfo(String call, long device, int question) {
        return ask(call, getDeviceInfo, device, question);
    }

    private static List<Long> list(String name, ToIntBiFunction<long @Nullable [], int[]> call) {
        int[] count = new int[1];
        if (!JoclCalls.anyFound(name, () -> call.applyAsInt(null, count)) || count[0] == 0) {
            return List.of();
        }
        long[] ids = new long[count[0]];
        JoclCalls.check(name, call.applyAsInt(ids, count));
        return Arrays.stream(ids).boxed().toList();
    }

    private static int length(long @Nullable [] ids) {
        return ids == null ? 0 : ids.length;
    }

    private static byte[] ask(String name, Function function, long subject, int question) {
        long[] size = new long[1];
        JoclCalls.check(name, function.invokeInt(new Object[] {new Pointer(subject), question, 0L, null, size}));
        byte[] answer = new byte[(int) size[0]];
        if (answer.length > 0) {
            JoclCalls.check(
                    name, function.invokeInt(new Object[] {new Pointer(subject), question, size[0], answer, null}));
        }
        return answer;
    }
}
