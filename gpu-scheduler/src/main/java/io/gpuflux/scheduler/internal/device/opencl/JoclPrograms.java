package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Native;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.DiskCache;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_program;

/** The real driver's calls into the compiler. Each must be made inside a {@link ProcessGuard}. */
final class JoclPrograms {
    private JoclPrograms() {}

    static cl_program fromSource(cl_context context, cl_device_id device, String source, String options) {
        Supplier<cl_program> create = () -> JoclCalls.create(
                "clCreateProgramWithSource",
                status -> CL.clCreateProgramWithSource(context, 1, new String[] {source}, null, status));
        try {
            return build(create.get(), device, options);
        } catch (DeviceException perhapsByChance) {
            // PoCL fails valid builds when a signal deletes its files, or another process races it in its own cache.
            return build(create.get(), device, options);
        }
    }

    static cl_program fromBinary(cl_context context, cl_device_id device, byte[] binary, String options) {
        cl_device_id[] devices = {device};
        long[] sizes = {binary.length};
        cl_program program = JoclCalls.create(
                "clCreateProgramWithBinary",
                status -> CL.clCreateProgramWithBinary(
                        context, 1, devices, sizes, new byte[][] {binary}, new int[1], status));
        return build(program, device, options);
    }

    static byte[] binary(cl_program program) {
        long size = JoclCalls.number(
                "clGetProgramInfo",
                (room, answer, used) -> CL.clGetProgramInfo(program, CL.CL_PROGRAM_BINARY_SIZES, room, answer, used));
        if (size <= 0 || size > DiskCache.MAX_ENTRY_BYTES) {
            throw new DeviceException("clGetProgramInfo offers a binary of " + size + " bytes");
        }
        JoclHandle.Host host = JoclHandle.Host.allocate(size);
        try {
            ByteBuffer list = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
            Pointer answer = Pointer.to(
                    list.putLong(0, com.sun.jna.Pointer.nativeValue(Native.getDirectBufferPointer(host.view()))));
            JoclCalls.check(
                    "clGetProgramInfo",
                    () -> CL.clGetProgramInfo(program, CL.CL_PROGRAM_BINARIES, Sizeof.POINTER, answer, null));
            byte[] binary = new byte[(int) size];
            host.view().get(0, binary);
            return binary;
        } finally {
            Native.free(host.address());
        }
    }

    private static cl_program build(cl_program program, cl_device_id device, String options) {
        try {
            int status = JoclCalls.status(
                    "clBuildProgram",
                    () -> CL.clBuildProgram(program, 1, new cl_device_id[] {device}, options, null, null));
            if (status != CL.CL_SUCCESS) {
                // A driver that lacks a part says nothing of it in its log.
                String problems = DriverProblems.find().stream()
                        .map(problem -> problem + "\n")
                        .collect(Collectors.joining());
                throw new DeviceException(
                        JoclCalls.describe("clBuildProgram", status) + "\n" + problems + log(program, device));
            }
            return program;
        } catch (RuntimeException e) {
            JoclCalls.status("clReleaseProgram", () -> CL.clReleaseProgram(program));
            throw e;
        }
    }

    private static String log(cl_program program, cl_device_id device) {
        try {
            return JoclCalls.text(
                    "clGetProgramBuildInfo",
                    (room, answer, used) ->
                            CL.clGetProgramBuildInfo(program, device, CL.CL_PROGRAM_BUILD_LOG, room, answer, used));
        } catch (DeviceException e) {
            return "There is no log: " + e.getMessage();
        }
    }
}
