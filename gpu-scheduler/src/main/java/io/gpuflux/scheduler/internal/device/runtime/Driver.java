package io.gpuflux.scheduler.internal.device.runtime;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Every call into native code, behind one seam that tests can wrap.
 *
 * <p>A failure is a {@link io.gpuflux.scheduler.DeviceException} that names the call and the OpenCL error. Each method
 * that returns a single {@link Handle} makes something, which goes to {@link #release} exactly once; a method that fails
 * has made nothing. Transfers block, and their byte buffers are direct and are used from index 0. A want of memory
 * has an {@link AllocationFailure} among its causes.
 */
public interface Driver {
    /** Something of the driver's, opaque to everyone else. */
    interface Handle {}

    /** Returns the platforms, perhaps none. */
    List<Handle> platforms();

    /** Returns a sentence, with the remedy, for each thing that a driver on this machine is seen to lack. */
    List<String> problems();

    String platformName(Handle platform);

    /** Returns a platform's devices, perhaps none. */
    List<Handle> devices(Handle platform);

    String text(Handle device, DeviceProperty property);

    long number(Handle device, DeviceProperty property);

    Handle createContext(Handle platform, Handle device);

    /** Makes an in-order queue. Releasing it waits for its commands. */
    Handle createQueue(Handle context, Handle device);

    /** Allocates page-aligned host memory, outside the JVM's limit on direct buffers. */
    Handle allocateHost(long bytes);

    ByteBuffer view(Handle host);

    Handle createBuffer(Handle context, long bytes);

    /** Makes a buffer over host memory, which must outlive it. */
    Handle createSharedBuffer(Handle context, Handle host);

    /** Makes a buffer in page-locked host memory. */
    Handle createPinnedBuffer(Handle context, long bytes);

    /** Maps a buffer until it is released. The queue must outlive the buffer. */
    ByteBuffer map(Handle queue, Handle buffer, long bytes);

    void write(Handle queue, Handle buffer, long offset, ByteBuffer from);

    void read(Handle queue, Handle buffer, long offset, ByteBuffer into);

    /** Queues the zeroing of a range. */
    void clear(Handle queue, Handle buffer, long offset, long bytes);

    /** Compiles a program. A failure carries the compiler's log. */
    Handle buildProgram(Handle context, Handle device, String source, String options);

    /** Loads what {@link #binary} gave. A damaged binary may crash the process. */
    Handle loadProgram(Handle context, Handle device, byte[] binary, String options);

    byte[] binary(Handle program);

    Handle createKernel(Handle program, String name);

    int maxGroupSize(Handle kernel, Handle device);

    /** Sets an argument to a buffer's handle, an {@link Integer}, a {@link Long} or a {@link LocalMemory}. */
    void setArgument(Handle kernel, int index, Object value);

    /** Queues a kernel. */
    void launch(Handle queue, Handle kernel, long groups, int groupSize);

    /** Waits for a queue's commands. */
    void finish(Handle queue);

    /** Gives a handle up. It is gone even if this fails. */
    void release(Handle handle);
}
