package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.runtime.Reservation.Role;
import io.gpuflux.scheduler.internal.support.FullHeap;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One batch's hold on a program and on memory: fill the input, upload, launch, download, read the output, close.
 *
 * <p>Buffers start with arbitrary contents. Where the device shares the host's memory a view is the buffer itself, so the
 * host must leave the views alone from a launch until the next download. Elsewhere both views are of the same staging
 * memory, so a download overwrites the input's. After {@link #close} they may be freed memory. A fault of the driver is a
 * {@link DeviceException} that names the device.
 */
public final class DeviceRun implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(DeviceRun.class.getName());

    private final CommandQueue queue;
    private final DeviceContext context;
    private final Transfer transfer;
    private final CachedProgram program;
    private final Requirements requirements;

    /** The allocations that are still to be given back. */
    private final List<Allocation> held = new ArrayList<>();

    /** Made ahead, since the heap may be full when it is needed. */
    private final Runnable givingBack = this::giveBack;

    private Map<Object, Allocation> allocations = Map.of();
    private boolean queued;
    private boolean timing;
    private long launchedAt;
    private boolean failed;
    private boolean closed;

    DeviceRun(CommandQueue queue, CachedProgram program, Requirements requirements) {
        this.queue = queue;
        this.context = program.context;
        this.transfer = context.opened().transfer();
        this.program = program;
        this.requirements = requirements;
    }

    /** Returns a new native-order view of the input's host side, of exactly the size asked for. */
    public ByteBuffer input() {
        return hostSide(Role.INPUT).view(0, requirements.inputBytes());
    }

    /** Returns the same of the output. Only what has been downloaded is meaningful, at its own offset. */
    public ByteBuffer output() {
        return hostSide(Role.OUTPUT).view(0, requirements.outputBytes());
    }

    public Buffer inputBuffer() {
        return allocation(Role.INPUT);
    }

    public Buffer outputBuffer() {
        return allocation(Role.OUTPUT);
    }

    public Buffer scratch(String name) {
        return allocation(name);
    }

    public Buffer resident(Resident resident) {
        return allocation(resident);
    }

    /** Makes the first bytes of the input visible to the device. */
    public void upload(long bytes) {
        Objects.checkFromIndexSize(0, bytes, requirements.inputBytes());
        call(() -> write(allocation(Role.INPUT), 0, hostSide(Role.INPUT).view(0, bytes)));
    }

    /** Zeroes a range of the input, the output or a scratch buffer, on the device, after whatever is queued. */
    public void clear(Buffer buffer, long offset, long bytes) {
        Allocation allocation = (Allocation) buffer;
        Objects.checkFromIndexSize(offset, bytes, writableBytes(allocation));
        if (bytes == 0) {
            return;
        }
        if (transfer == Transfer.SHARED && allocation.kind == Allocation.Kind.SHARED && !queued) {
            // With the queue idle, the host can do it sooner than it could wake the device.
            allocation.zero(offset, bytes);
        } else {
            queued = true;
            call(() -> context.driver.clear(queue.handle(context), allocation.handle(), offset, bytes));
        }
    }

    /**
     * Queues a kernel, of {@code groups * groupSize} work-items. With no groups it does nothing.
     *
     * @param arguments each a {@link Buffer} of this run, an {@link Integer}, a {@link Long} or a {@link LocalMemory}
     * @throws UnfitException if the kernel allows only smaller groups than the device does
     */
    public void launch(String kernel, long groups, int groupSize, Object... arguments) {
        requireOpen();
        if (groups < 0 || groupSize <= 0) {
            throw new IllegalArgumentException("Cannot launch " + groups + " groups of " + groupSize);
        }
        for (Object argument : arguments) {
            if (argument instanceof Allocation allocation && !allocations.containsValue(allocation)) {
                throw new IllegalArgumentException("A buffer for " + kernel + " belongs to another run");
            }
        }
        if (groups == 0) {
            return;
        }
        if (!timing) {
            timing = true;
            launchedAt = System.nanoTime();
        }
        queued = true;
        call(() -> queue.kernels(program).launch(queue.handle(context), kernel, groups, groupSize, arguments));
        context.meters.kernelLaunches.incrementAndGet();
    }

    /** Waits for all that is queued, and makes a range of the output visible to the host. */
    public void download(long offset, long bytes) {
        Objects.checkFromIndexSize(offset, bytes, requirements.outputBytes());
        Allocation output = allocation(Role.OUTPUT);
        if (transfer != Transfer.SHARED && bytes > 0) {
            // The queue is in order, so the read is the wait: a finish before it would cost a round trip.
            ByteBuffer into = hostSide(Role.OUTPUT).view(offset, bytes);
            call(() -> context.driver.read(queue.handle(context), output.handle(), offset, into));
            queued = false;
        }
        drain();
        context.meters.bytesFromDevice.addAndGet(bytes);
    }

    /** Waits for whatever is still queued, and gives the memory back. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        FullHeap.retry(givingBack);
    }

    private void giveBack() {
        try {
            drain();
        } catch (RuntimeException | LinkageError e) {
            LOG.log(Level.DEBUG, "Work whose result nobody asked for has failed", e);
        }
        boolean broken = failed || queued;
        program.runEnded();
        queue.runEnded(broken);
        context.budget.release(context.pool, held, broken);
    }

    /** Waits for memory, and makes what the run needs of the driver. If it throws, the run must still be closed. */
    void start() throws InterruptedException {
        allocations = context.budget.reserve(context.pool, requirements, held);
        program.runBegan();
        requirements.onStarted().run();
        call(() -> {
            queue.handle(context);
            // The kernels keep the program alive from here on.
            queue.kernels(program);
            allocate();
        });
    }

    /** Allocates the memory that is new, and then fills the residents in it. */
    private void allocate() {
        for (Allocation allocation : allocations.values()) {
            if (allocation.key == null) {
                allocation.prepare(() -> {});
            }
        }
        for (Resident resident : requirements.residents()) {
            Allocation allocation = allocation(resident);
            allocation.prepare(() -> load(resident, allocation));
        }
    }

    private void load(Resident resident, Allocation allocation) {
        Allocation host = hostSide(resident);
        long most = host.capacity >= resident.bytes() ? resident.bytes() : host.capacity & -Long.BYTES;
        for (long offset = 0; offset < resident.bytes(); offset += most) {
            long bytes = Math.min(most, resident.bytes() - offset);
            resident.fill().write(host.view(0, bytes), offset);
            write(allocation, offset, host.view(0, bytes));
        }
    }

    private void write(Allocation to, long offset, ByteBuffer from) {
        if (transfer != Transfer.SHARED && from.hasRemaining()) {
            context.driver.write(queue.handle(context), to.handle(), offset, from);
        }
        context.meters.bytesToDevice.addAndGet(from.remaining());
    }

    private Allocation hostSide(Object name) {
        return allocation(transfer.stages() ? Role.HOST : name);
    }

    private void drain() {
        if (queued) {
            call(() -> context.driver.finish(queue.handle(context)));
            queued = false;
        }
        if (timing) {
            timing = false;
            context.meters.kernelNanos.addAndGet(System.nanoTime() - launchedAt);
        }
    }

    private long writableBytes(Allocation buffer) {
        if (buffer.equals(allocation(Role.INPUT))) {
            return requirements.inputBytes();
        } else if (buffer.equals(allocation(Role.OUTPUT))) {
            return requirements.outputBytes();
        }
        for (Map.Entry<String, Long> scratch : requirements.scratchBytes().entrySet()) {
            if (buffer.equals(allocation(scratch.getKey()))) {
                return scratch.getValue();
            }
        }
        throw new IllegalArgumentException("Only this run's input, output and scratch buffers can be cleared");
    }

    private Allocation allocation(Object name) {
        requireOpen();
        return Objects.requireNonNull(allocations.get(name), () -> "The run has no buffer for " + name);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The run is closed");
        }
    }

    private void call(Runnable driverCall) {
        try {
            driverCall.run();
        } catch (DeviceException e) {
            failed = true;
            throw context.device.failure(e);
        }
    }
}
