package io.gpuflux.scheduler.internal.device.opencl;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.AllocationFailure;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Turns each way in which a JOCL call fails into a {@link DeviceException}. Whether JOCL returns a code or throws is a
 * global switch that belongs to the application, so both are handled.
 */
final class JoclCalls {
    private static final int PLATFORM_NOT_FOUND = -1001;

    private JoclCalls() {}

    /** One of the {@code clGet...Info} calls, with its subject and question filled in. */
    interface Query {
        int ask(long size, @Nullable Pointer answer, long @Nullable [] sizeOfAnswer);
    }

    static int status(String name, IntSupplier call) {
        try {
            return call.getAsInt();
        } catch (CLException e) {
            return e.getStatus();
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            throw new DeviceException(name + " failed: " + e, e);
        }
    }

    static void check(String name, IntSupplier call) {
        check(name, status(name, call));
    }

    static void check(String name, int status) {
        if (status != CL.CL_SUCCESS) {
            throw failure(name, status);
        }
    }

    /** NVIDIA's driver allocates a buffer at its first use, so any call may be the one that finds no memory. */
    private static DeviceException failure(String name, int status) {
        boolean allocates = name.startsWith("clCreateBuffer") || name.startsWith("clEnqueueMapBuffer");
        boolean noMemory = status == CL.CL_MEM_OBJECT_ALLOCATION_FAILURE
                || (allocates
                        && (status == CL.CL_OUT_OF_RESOURCES
                                || status == CL.CL_OUT_OF_HOST_MEMORY
                                || status == CL.CL_MAP_FAILURE));
        return new DeviceException(describe(name, status), noMemory ? new AllocationFailure() : null);
    }

    static String describe(String name, int status) {
        OpenCl.loadJocl();
        return name + " failed with " + CL.stringFor_errorCode(status) + " (" + status + ")";
    }

    /** Makes a call that counts platforms or devices, and returns whether there are any. */
    static boolean anyFound(String name, IntSupplier call) {
        int status = status(name, call);
        if (status == PLATFORM_NOT_FOUND || status == CL.CL_DEVICE_NOT_FOUND) {
            return false;
        }
        check(name, status);
        return true;
    }

    /** Makes a call that returns a new object, and its status through an array. */
    static <T> T create(String name, Function<int[], T> call) {
        int[] status = {CL.CL_SUCCESS};
        T made;
        try {
            made = call.apply(status);
        } catch (CLException e) {
            throw failure(name, e.getStatus());
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            throw new DeviceException(name + " failed: " + e, e);
        }
        check(name, status[0]);
        return made;
    }

    static String text(String name, Query query) {
        return text(bytes(name, query));
    }

    static String text(byte[] answer) {
        return new String(answer, StandardCharsets.UTF_8).trim();
    }

    /** Returns an unsigned answer of up to 8 bytes, or the first of several sizes. */
    static long number(String name, Query query) {
        return number(bytes(name, query));
    }

    static long number(byte[] answer) {
        long value = 0;
        for (int i = Math.min(answer.length, Long.BYTES) - 1; i >= 0; i--) {
            value = (value << 8) | Byte.toUnsignedLong(answer[i]);
        }
        return value;
    }

    /** Asks through native memory: under -Xcheck:jni, answers written to heap arrays are lost. */
    private static byte[] bytes(String name, Query query) {
        long[] size = new long[1];
        check(name, () -> query.ask(0, null, size));
        if (size[0] == 0) {
            return new byte[0];
        }
        ByteBuffer direct = ByteBuffer.allocateDirect((int) size[0]);
        check(name, () -> query.ask(size[0], Pointer.to(direct), null));
        byte[] answer = new byte[direct.capacity()];
        direct.get(0, answer);
        return answer;
    }
}
