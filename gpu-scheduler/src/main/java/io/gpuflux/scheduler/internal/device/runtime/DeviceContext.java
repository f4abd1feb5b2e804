package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The life of one {@code cl_context}. Each program, allocation and queue made in it holds a reference to it. */
final class DeviceContext {
    /** Some drivers share only whole cache lines with the host. */
    static final int CACHE_LINE = 64;

    final Driver driver;
    final FoundDevice device;
    final Meters meters;
    final Executor threads;
    final MemoryBudget budget;
    final @Nullable DiskCache disk;
    final Handles handles;
    final MemoryPool pool;
    final ProgramCache programs;

    /** Whether the runtime's {@code close} has returned. No save may start then, since fetching a binary may compile. */
    final BooleanSupplier closingEnded;

    private volatile @Nullable Opened opened;

    /**
     * What opening made and found.
     *
     * @param mapQueue where pinned memory is mapped and unmapped, since it outlives any worker's queue
     */
    record Opened(Handle context, Handle mapQueue, Transfer transfer) {}

    DeviceContext(
            Driver driver,
            FoundDevice device,
            MemoryBudget budget,
            @Nullable DiskCache disk,
            Meters meters,
            Executor threads,
            BooleanSupplier closingEnded) {
        this.driver = driver;
        this.device = device;
        this.budget = budget;
        this.disk = disk;
        this.meters = meters;
        this.threads = threads;
        this.closingEnded = closingEnded;
        this.handles = new Handles(driver, null);
        this.pool = new MemoryPool(this);
        this.programs = new ProgramCache(this);
    }

    /** Makes the context, unless that has been done. After a failure it may be tried again. */
    synchronized Opened open() {
        try {
            if (opened == null) {
                Handle context = handles.own(driver.createContext(device.platform(), device.device()));
                Handle queue = handles.own(driver.createQueue(context, device.device()));
                boolean keepsOwnCopy = device.transfer() == Transfer.SHARED
                        && !budget.withRoom(pool, CACHE_LINE + Long.BYTES, () -> worksInPlace(context));
                opened = new Opened(context, queue, keepsOwnCopy ? Transfer.PLAIN : device.transfer());
            }
            return opened;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw device.failure(e);
        } finally {
            if (opened == null) {
                handles.clear();
            }
        }
    }

    /** For those who hold a built program, and so know that the context is open. */
    Opened opened() {
        return Objects.requireNonNull(opened);
    }

    /**
     * OpenCL lets a device keep its own copy of host memory. One that does not sees the host's writes, and has its own
     * seen, with no map or transfer in between. This uses no kernel, so that a warm start compiles nothing.
     */
    private boolean worksInPlace(Handle context) {
        Handles probe = handles.child();
        try {
            Handle host = probe.own(driver.allocateHost(CACHE_LINE));
            ByteBuffer seen = driver.view(probe.own(driver.allocateHost(Long.BYTES)));
            ByteBuffer shared = driver.view(host).putLong(0, -1);
            Handle buffer = probe.own(driver.createSharedBuffer(context, host));
            // Made last, so that it is drained before the memory goes, whatever fails.
            Handle queue = probe.own(driver.createQueue(context, device.device()));
            driver.clear(queue, buffer, 0, Long.BYTES);
            driver.finish(queue);
            boolean hostSeesDevice = shared.getLong(0) == 0;
            shared.putLong(0, 42);
            driver.read(queue, buffer, 0, seen);
            return hostSeesDevice && seen.getLong(0) == 42;
        } finally {
            probe.release();
        }
    }
}
