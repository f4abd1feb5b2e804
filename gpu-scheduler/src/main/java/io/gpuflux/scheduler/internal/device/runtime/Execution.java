package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;

/**
 * One batch's hold on a program and on memory: fill the input, upload, launch, download, read the output, close.
 *
 * <p>Buffers start with arbitrary contents. Where the device shares the host's memory a view is the buffer itself, so the
 * host must leave the views alone from a launch until the next download; and after {@link #close} they may be freed
 * memory. A fault of the driver is a {@link DeviceException} that names the device.
 */
public final class Execution implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Execution.class.getName());
    private static final int INPUT = 0;
    private static final int OUTPUT = 1;
    private static final int FIRST_SCRATCH = 2;

    /** Told once, when the run closes. */
    interface Ending {
        void ended(boolean failed);
    }

    private final DeviceContext session;
    private final Handle queue;
    private final KernelCache kernels;
    private final Requirements needs;
    private final List<Allocation> blocks;
    private final Ending ending;
    private final int firstResident;

    private boolean queued;
    private boolean timing;
    private long launchedAt;
    private boolean failed;
    private boolean closed;

    Execution(
            DeviceContext session,
            Handle queue,
            KernelCache kernels,
            Requirements needs,
            List<Allocation> blocks,
            Ending ending) {
        this.session = session;
        this.queue = queue;
        this.kernels = kernels;
        this.needs = needs;
        this.blocks = blocks;
        this.ending = ending;
        this.firstResident = FIRST_SCRATCH + needs.scratchBytes().size();
    }

    /** Returns a new native-order view of the input's host side, of exactly the size asked for. */
    public ByteBuffer input() {
        return block(INPUT).view(0, needs.inputBytes());
    }

    /** Returns the same of the output. Only what has been downloaded is meaningful, at its own offset. */
    public ByteBuffer output() {
        return block(OUTPUT).view(0, needs.outputBytes());
    }

    public Buffer inputBuffer() {
        return block(INPUT);
    }

    public Buffer outputBuffer() {
        return block(OUTPUT);
    }

    public Buffer scratch(int index) {
        return block(
                FIRST_SCRATCH + Objects.checkIndex(index, needs.scratchBytes().size()));
    }

    public Buffer resident(int index) {
        return block(firstResident + Objects.checkIndex(index, needs.residents().size()));
    }

    /** Makes the first bytes of the input visible to the device. */
    public void upload(long bytes) {
        Objects.checkFromIndexSize(0, bytes, needs.inputBytes());
        Allocation input = block(INPUT);
        if (input.kind == Allocation.Kind.STAGED && bytes > 0) {
            call(() -> session.driver.write(queue, input.handle(), input.view(0, bytes)));
        }
        session.meters.bytesToDevice.addAndGet(bytes);
    }

    /** Zeroes a range of the input, the output or a scratch buffer, on the device, after whatever is queued. */
    public void clear(Buffer buffer, long offset, long bytes) {
        Allocation block = (Allocation) buffer;
        Objects.checkFromIndexSize(offset, bytes, writableBytes(block));
        if (bytes == 0) {
            return;
        }
        if (block.kind == Allocation.Kind.SHARED && !queued) {
            // With the queue idle, the host can do it sooner than it could wake the device.
            block.zero(offset, bytes);
        } else {
            queued = true;
            call(() -> session.driver.clear(queue, block.handle(), offset, bytes));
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
            if (argument instanceof Allocation block && !blocks.contains(block)) {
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
        call(() -> {
            KernelCache.Kernel made = kernels.get(kernel);
            try {
                made.launch(queue, groups, groupSize, arguments);
            } catch (DeviceException e) {
                requireGroupToFit(made, groupSize, e);
                throw e;
            }
        });
        session.meters.kernelLaunches.incrementAndGet();
    }

    /** Waits for all that is queued, and makes a range of the output visible to the host. */
    public void download(long offset, long bytes) {
        Objects.checkFromIndexSize(offset, bytes, needs.outputBytes());
        Allocation output = block(OUTPUT);
        drain();
        if (output.kind == Allocation.Kind.STAGED && bytes > 0) {
            call(() -> session.driver.read(queue, output.handle(), offset, output.view(offset, bytes)));
        }
        session.meters.bytesFromDevice.addAndGet(bytes);
    }

    /** Waits for whatever is still queued, and gives the memory back. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            drain();
        } catch (DeviceException e) {
            LOG.log(Level.DEBUG, "Work whose result nobody asked for has failed", e);
        } finally {
            ending.ended(failed || queued);
        }
    }

    /** Allocates the blocks that are new, and fills the residents among them. */
    void allocate() {
        int afterResidents = firstResident + needs.residents().size();
        for (int i = 0; i < blocks.size(); i++) {
            if (i < firstResident || i >= afterResidents) {
                blocks.get(i).prepare(() -> {});
            }
        }
        for (int i = firstResident; i < afterResidents; i++) {
            Allocation block = blocks.get(i);
            Resident resident = needs.residents().get(i - firstResident);
            block.prepare(() -> load(resident, block));
        }
    }

    private void load(Resident resident, Allocation block) {
        boolean shared = block.kind == Allocation.Kind.SHARED;
        Allocation host = shared ? block : blocks.get(blocks.size() - 1);
        resident.fill().accept(host.view(0, resident.bytes()));
        if (!shared && resident.bytes() > 0) {
            session.driver.write(queue, block.handle(), host.view(0, resident.bytes()));
        }
        session.meters.bytesToDevice.addAndGet(resident.bytes());
    }

    /** Asked only after a launch has failed, so that a driver which understates the limit is not held to it. */
    private void requireGroupToFit(KernelCache.Kernel kernel, int groupSize, DeviceException refusal) {
        int largest;
        try {
            largest = kernel.maxGroupSize();
        } catch (DeviceException unanswered) {
            return;
        }
        if (groupSize > largest) {
            throw new UnfitException(session.device.failure("a kernel allows groups of " + largest
                    + " work-items, not " + groupSize + "; choose smaller ones with Tuning.withGroupSize ("
                    + refusal.getMessage() + ")"));
        }
    }

    private void drain() {
        if (queued) {
            call(() -> session.driver.finish(queue));
            queued = false;
        }
        if (timing) {
            timing = false;
            session.meters.kernelNanos.addAndGet(System.nanoTime() - launchedAt);
        }
    }

    private long writableBytes(Allocation block) {
        requireOpen();
        int index = blocks.indexOf(block);
        if (index < 0 || index >= firstResident) {
            throw new IllegalArgumentException("Only this run's input, output and scratch buffers can be cleared");
        }
        return switch (index) {
            case INPUT -> needs.inputBytes();
            case OUTPUT -> needs.outputBytes();
            default -> needs.scratchBytes().get(index - FIRST_SCRATCH);
        };
    }

    private Allocation block(int index) {
        requireOpen();
        return blocks.get(index);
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
            throw fail(e);
        }
    }

    private DeviceException fail(DeviceException cause) {
        failed = true;
        return session.device.failure(cause);
    }
}
