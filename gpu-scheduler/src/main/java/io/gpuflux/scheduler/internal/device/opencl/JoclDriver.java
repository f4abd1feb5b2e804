package io.gpuflux.scheduler.internal.device.opencl;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Context;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Device;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Host;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Kernel;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Mem;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Platform;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Program;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Queue;
import io.gpuflux.scheduler.internal.device.opencl.JoclHandle.Shape;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.LocalMemory;
import io.gpuflux.scheduler.internal.device.runtime.SharedCompiler;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * The real driver. It makes no event, no callback and no non-blocking transfer: under JOCL those leak, park threads or
 * crash runtimes. It gives JOCL no pointer to a heap array, which would stop the collector for the length of the call.
 */
final class JoclDriver implements Driver {
    /** From this many work-items on, PoCL compiles a second form of a kernel. */
    private static final long LARGE_GRID = 65_535;

    private static final int WIDEST_PATTERN = 16;

    private final ProcessGuard guard;
    private final IcdLoader loader;
    private final Pointer zeros = Pointer.to(ByteBuffer.allocateDirect(WIDEST_PATTERN));
    private final VendorDrivers vendors = new VendorDrivers();

    JoclDriver(ProcessGuard guard, IcdLoader loader) {
        this.loader = loader;
        this.guard = guard;
    }

    // Listing is synchronized because loaders and runtimes start up in it, and not all can do so on two threads.
    @Override
    public synchronized List<Handle> platforms() {
        return guard.call(
                () -> vendors.whileRegistered(() -> !loader.platforms().isEmpty())
                        ? loader.platforms().stream().<Handle>map(Platform::new).toList()
                        : List.<Handle>of());
    }

    @Override
    public List<String> problems() {
        return DriverProblems.find();
    }

    @Override
    public String platformName(Handle platform) {
        return JoclCalls.text(loader.platformName(((Platform) platform).address()));
    }

    @Override
    public synchronized List<Handle> devices(Handle platform) {
        Platform owner = (Platform) platform;
        boolean sharesCompiler = SharedCompiler.serves(platformName(owner));
        return guard.call(() -> loader.devices(owner.address()).stream()
                .<Handle>map(address -> new Device(owner, address, sharesCompiler))
                .toList());
    }

    @Override
    public String text(Handle device, DeviceProperty property) {
        return JoclCalls.text(info(device, property));
    }

    @Override
    public long number(Handle device, DeviceProperty property) {
        return JoclCalls.number(info(device, property));
    }

    @Override
    public Handle createContext(Handle platform, Handle device) {
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL.CL_CONTEXT_PLATFORM, ((Platform) platform).id());
        cl_device_id[] devices = {device(device)};
        // Listing devices leaves LLVM alone, and so does a vendor's GPU driver, though PoCL may have loaded it.
        if ((number(device, DeviceProperty.TYPE) & CL.CL_DEVICE_TYPE_CPU) != 0 || ((Device) device).sharesCompiler()) {
            guard.disarmCompilers();
        }
        return guard.call(() -> Context.create(properties, devices));
    }

    @Override
    @SuppressWarnings("deprecation") // its successor is not in OpenCL 1.2
    public Handle createQueue(Handle context, Handle device) {
        return guard.call(() -> new Queue(JoclCalls.create(
                "clCreateCommandQueue",
                status -> CL.clCreateCommandQueue(context(context), device(device), 0, status))));
    }

    @Override
    public Handle allocateHost(long bytes) {
        return Host.allocate(bytes);
    }

    @Override
    public ByteBuffer view(Handle host) {
        return ((Host) host).view().duplicate();
    }

    @Override
    public Handle createBuffer(Handle context, long bytes) {
        return newBuffer(context, 0, bytes, null);
    }

    @Override
    public Handle createSharedBuffer(Handle context, Handle host) {
        ByteBuffer view = view(host);
        return newBuffer(context, CL.CL_MEM_USE_HOST_PTR, view.capacity(), Pointer.to(view));
    }

    @Override
    public Handle createPinnedBuffer(Handle context, long bytes) {
        return newBuffer(context, CL.CL_MEM_ALLOC_HOST_PTR, bytes, null);
    }

    @Override
    public ByteBuffer map(Handle queue, Handle buffer, long bytes) {
        return ((Mem) buffer).map(queue(queue), bytes);
    }

    @Override
    public void write(Handle queue, Handle buffer, long offset, ByteBuffer from) {
        JoclCalls.check(
                "clEnqueueWriteBuffer",
                () -> CL.clEnqueueWriteBuffer(
                        queue(queue), mem(buffer), true, offset, from.limit(), Pointer.to(from), 0, null, null));
    }

    @Override
    public void read(Handle queue, Handle buffer, long offset, ByteBuffer into) {
        JoclCalls.check(
                "clEnqueueReadBuffer",
                () -> CL.clEnqueueReadBuffer(
                        queue(queue), mem(buffer), true, offset, into.limit(), Pointer.to(into), 0, null, null));
    }

    @Override
    public void clear(Handle queue, Handle buffer, long offset, long bytes) {
        // The widest pattern that divides the range, since runtimes store one pattern at a time.
        int width = (int) Long.lowestOneBit(offset | bytes | WIDEST_PATTERN);
        JoclCalls.check(
                "clEnqueueFillBuffer",
                () -> CL.clEnqueueFillBuffer(queue(queue), mem(buffer), zeros, width, offset, bytes, 0, null, null));
    }

    @Override
    public Handle buildProgram(Handle context, Handle device, String source, String options) {
        Device target = (Device) device;
        return new Program(
                compiling(
                        target,
                        () -> guard.call(
                                () -> JoclPrograms.fromSource(context(context), target.id(), source, options))),
                target);
    }

    @Override
    public Handle loadProgram(Handle context, Handle device, byte[] binary, String options) {
        return new Program(
                guard.call(() -> JoclPrograms.fromBinary(context(context), device(device), binary, options)),
                (Device) device);
    }

    @Override
    public byte[] binary(Handle program) {
        List<byte[]> fetched = new ArrayList<>();
        Program built = (Program) program;
        return compiling(built.device(), () -> {
            guard.unlessExiting(() -> fetched.add(JoclPrograms.binary(built.id())));
            return fetched.stream().findFirst().orElseThrow(() -> new DeviceException("the JVM is exiting"));
        });
    }

    @Override
    public Handle createKernel(Handle program, String name) {
        Program owner = (Program) program;
        return new Kernel(
                JoclCalls.create("clCreateKernel(" + name + ")", status -> CL.clCreateKernel(owner.id(), name, status)),
                name,
                owner,
                ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder()));
    }

    @Override
    public int maxGroupSize(Handle kernel, Handle device) {
        long size = JoclCalls.number(
                "clGetKernelWorkGroupInfo",
                (room, answer, used) -> CL.clGetKernelWorkGroupInfo(
                        ((Kernel) kernel).id(), device(device), CL.CL_KERNEL_WORK_GROUP_SIZE, room, answer, used));
        return (int) Math.min(size, Integer.MAX_VALUE);
    }

    @Override
    public void setArgument(Handle kernel, int index, Object value) {
        ByteBuffer scalar = ((Kernel) kernel).scalar();
        if (value instanceof Integer number) {
            setArgument((Kernel) kernel, index, Sizeof.cl_int, Pointer.to(scalar.putInt(0, number)));
        } else if (value instanceof Long number) {
            setArgument((Kernel) kernel, index, Sizeof.cl_long, Pointer.to(scalar.putLong(0, number)));
        } else if (value instanceof LocalMemory local) {
            setArgument((Kernel) kernel, index, Math.max(1, local.bytes()), null);
        } else {
            setArgument((Kernel) kernel, index, Sizeof.cl_mem, Pointer.to(((Mem) value).id));
        }
    }

    @Override
    public void launch(Handle queue, Handle kernel, long groups, int groupSize) {
        Kernel launched = (Kernel) kernel;
        Shape shape = new Shape(launched.name(), groupSize, groups * groupSize >= LARGE_GRID);
        if (launched.program().launched().contains(shape)) {
            enqueue(queue, launched, groups, groupSize);
            return;
        }
        // The runtime may compile now, on a thread of its own, so the guard must stand until the kernel has run.
        compiling(
                launched.program().device(),
                () -> guard.call(() -> {
                    enqueue(queue, launched, groups, groupSize);
                    finish(queue);
                    return launched.program().launched().add(shape);
                }));
    }

    @Override
    public void finish(Handle queue) {
        JoclCalls.check("clFinish", () -> CL.clFinish(queue(queue)));
    }

    @Override
    public void release(Handle handle) {
        ((JoclHandle) handle).release(guard);
    }

    private static void enqueue(Handle queue, Kernel kernel, long groups, int groupSize) {
        long[] global = {groups * groupSize};
        long[] local = {groupSize};
        int status = JoclCalls.status(
                "clEnqueueNDRangeKernel",
                () -> CL.clEnqueueNDRangeKernel(queue(queue), kernel.id(), 1, null, global, local, 0, null, null));
        if (status != CL.CL_SUCCESS) {
            JoclCalls.check(
                    "clEnqueueNDRangeKernel(" + kernel.name() + ", " + groups + " x " + groupSize + ")", status);
        }
    }

    private static void setArgument(Kernel kernel, int index, long size, @Nullable Pointer value) {
        int status = JoclCalls.status("clSetKernelArg", () -> CL.clSetKernelArg(kernel.id(), index, size, value));
        if (status != CL.CL_SUCCESS) {
            JoclCalls.check("clSetKernelArg(" + kernel.name() + ", " + index + ")", status);
        }
    }

    private static Handle newBuffer(Handle context, long flags, long bytes, @Nullable Pointer host) {
        return new Mem(JoclCalls.create(
                "clCreateBuffer(" + bytes + " bytes)",
                status -> CL.clCreateBuffer(context(context), CL.CL_MEM_READ_WRITE | flags, bytes, host, status)));
    }

    private static <T> T compiling(Device device, Supplier<T> call) {
        return device.sharesCompiler() ? SharedCompiler.call(call) : call.get();
    }

    private byte[] info(Handle device, DeviceProperty property) {
        return loader.deviceInfo("clGetDeviceInfo(" + property + ")", ((Device) device).address(), property.code);
    }

    private static cl_device_id device(Handle handle) {
        return ((Device) handle).id();
    }

    private static cl_context context(Handle handle) {
        return ((Context) handle).id();
    }

    private static cl_command_queue queue(Handle handle) {
        return ((Queue) handle).id();
    }

    private static cl_mem mem(Handle handle) {
        return ((Mem) handle).id;
    }
}
