package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Native;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.AllocationFailure;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jocl.CL;
import org.jocl.NativePointerObject;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;

/** What lies behind the real driver's handles, and how each is given up. */
sealed interface JoclHandle extends Driver.Handle {
    default void release(ProcessGuard guard) {}

    /** The {@link IcdLoader} lists platforms and devices. JOCL has no way to wrap an address, so it lists them again. */
    record Platform(long address) implements JoclHandle {
        cl_platform_id id() {
            int[] count = new int[1];
            JoclCalls.check("clGetPlatformIDs", () -> CL.clGetPlatformIDs(0, null, count));
            cl_platform_id[] ids = new cl_platform_id[count[0]];
            JoclCalls.check("clGetPlatformIDs", () -> CL.clGetPlatformIDs(ids.length, ids, null));
            return at(address, ids);
        }
    }

    record Device(Platform platform, long address, boolean sharesCompiler) implements JoclHandle {
        cl_device_id id() {
            cl_platform_id owner = platform.id();
            long types = IcdLoader.ALL_DEVICE_TYPES;
            int[] count = new int[1];
            JoclCalls.check("clGetDeviceIDs", () -> CL.clGetDeviceIDs(owner, types, 0, null, count));
            cl_device_id[] ids = new cl_device_id[count[0]];
            JoclCalls.check("clGetDeviceIDs", () -> CL.clGetDeviceIDs(owner, types, ids.length, ids, null));
            return at(address, ids);
        }
    }

    private static <T extends NativePointerObject> T at(long address, T[] listed) {
        return Arrays.stream(listed)
                .filter(id -> id.getNativePointer() == address)
                .findFirst()
                .orElseThrow(() -> new DeviceException("the OpenCL loader no longer lists the device"));
    }

    /** JOCL keeps its contexts in a native map with no lock, so they are made and freed one at a time. */
    record Context(cl_context id) implements JoclHandle {
        static Context create(cl_context_properties properties, cl_device_id[] devices) {
            synchronized (Context.class) {
                return new Context(JoclCalls.create(
                        "clCreateContext", status -> CL.clCreateContext(properties, 1, devices, null, null, status)));
            }
        }

        @Override
        public void release(ProcessGuard guard) {
            guard.unlessExiting(() -> {
                synchronized (Context.class) {
                    JoclCalls.check("clReleaseContext", () -> CL.clReleaseContext(id));
                }
            });
        }
    }

    record Queue(cl_command_queue id) implements JoclHandle {
        @Override
        public void release(ProcessGuard guard) {
            // Releasing alone would not wait, and the commands may use host memory that is freed next.
            JoclCalls.status("clFinish", () -> CL.clFinish(id));
            JoclCalls.check("clReleaseCommandQueue", () -> CL.clReleaseCommandQueue(id));
        }
    }

    /** A way of launching a kernel for which PoCL compiles it anew. */
    record Shape(String kernel, int groupSize, boolean largeGrid) {}

    record Program(cl_program id, Device device, Set<Shape> launched) implements JoclHandle {
        Program(cl_program id, Device device) {
            this(id, device, ConcurrentHashMap.newKeySet());
        }

        @Override
        public void release(ProcessGuard guard) {
            guard.unlessExiting(() -> JoclCalls.check("clReleaseProgram", () -> CL.clReleaseProgram(id)));
        }
    }

    /** Scalar arguments pass through {@code scalar}, a direct buffer. One thread at a time uses a kernel. */
    record Kernel(cl_kernel id, String name, Program program, ByteBuffer scalar) implements JoclHandle {
        @Override
        public void release(ProcessGuard guard) {
            JoclCalls.check("clReleaseKernel", () -> CL.clReleaseKernel(id));
        }
    }

    record Host(long address, ByteBuffer view) implements JoclHandle {
        private static final long PAGE = 4096;

        static Host allocate(long bytes) {
            long address = Native.malloc(bytes + PAGE);
            if (address == 0) {
                throw new DeviceException(
                        "malloc failed: the host has no " + bytes + " bytes to spare", new AllocationFailure());
            }
            return new Host(address, new com.sun.jna.Pointer((address + PAGE - 1) & -PAGE).getByteBuffer(0, bytes));
        }

        @Override
        public void release(ProcessGuard guard) {
            Native.free(address);
        }

        // A byte buffer's own versions read its contents, which may have been freed.
        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(address);
        }
    }

    final class Mem implements JoclHandle {
        final cl_mem id;
        private @Nullable Runnable unmap;

        Mem(cl_mem id) {
            this.id = id;
        }

        ByteBuffer map(cl_command_queue queue, long bytes) {
            long access = CL.CL_MAP_READ | CL.CL_MAP_WRITE;
            ByteBuffer view = JoclCalls.create(
                    "clEnqueueMapBuffer",
                    status -> CL.clEnqueueMapBuffer(queue, id, true, access, 0, bytes, 0, null, null, status));
            unmap = () -> {
                JoclCalls.check(
                        "clEnqueueUnmapMemObject", () -> CL.clEnqueueUnmapMemObject(queue, id, view, 0, null, null));
                JoclCalls.check("clFinish", () -> CL.clFinish(queue));
            };
            return view;
        }

        @Override
        public void release(ProcessGuard guard) {
            try {
                // PoCL never frees a buffer that is released while mapped.
                if (unmap != null) {
                    unmap.run();
                }
            } finally {
                JoclCalls.check("clReleaseMemObject", () -> CL.clReleaseMemObject(id));
            }
        }
    }
}
