package io.gpuflux.scheduler.internal.device.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One device's programs and memory. It is thread-safe, and does no driver work until it is first used. */
public final class DeviceRuntime implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(DeviceRuntime.class.getName());
    private static final long SAVE_WAIT_SECONDS = 30;
    private static final long FREE_WAIT_SECONDS = 5;

    private final Supplier<DeviceContext> newContext;
    private volatile DeviceContext current;
    private volatile CompletableFuture<?> lastReset = CompletableFuture.completedFuture(true);
    private volatile boolean closingEnded;

    @GuardedBy("this")
    private boolean closed;

    public DeviceRuntime(
            Driver driver, FoundDevice device, MemoryBudget budget, @Nullable DiskCache disk, Meters meters) {
        this(
                driver,
                device,
                budget,
                disk,
                meters,
                Daemon.pool("opencl-" + device.info().id()));
    }

    DeviceRuntime(
            Driver driver,
            FoundDevice device,
            MemoryBudget budget,
            @Nullable DiskCache disk,
            Meters meters,
            Executor threads) {
        Driver safe = device.simulator() ? SerialDriver.around(driver) : driver;
        this.newContext = () -> new DeviceContext(safe, device, budget, disk, meters, threads, () -> closingEnded);
        this.current = newContext.get();
    }

    /**
     * Starts building a program, unless it is cached. It never blocks or throws: the future fails with a {@link
     * DeviceException}, and the next request tries again.
     */
    public CompletableFuture<?> prepare(String source) {
        try {
            return current.programs.prepare(source);
        } catch (DeviceException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Returns a queue for one worker. This does no work and cannot fail. */
    public CommandQueue openQueue() {
        return new CommandQueue(() -> current);
    }

    /**
     * Frees, in the background, the pooled memory that no run has used since the last call, and the residents that have
     * been idle for several calls or have lost their owners.
     */
    public void trim() {
        DeviceContext context = current;
        context.budget.trim(context.pool);
    }

    /**
     * Starts afresh: later runs get a new OpenCL context, with nothing cached in memory. Open runs go on in the old one,
     * and those still waiting to begin fail. It never blocks.
     */
    public void reset() {
        DeviceContext old;
        synchronized (this) {
            if (closed) {
                return;
            }
            old = current;
            current = newContext.get();
        }
        lastReset = retire(old).freed();
    }

    /**
     * Fails the runs that are waiting to begin, writes new programs to the disk cache, and frees everything. It waits for
     * that, but not for ever. What a build, a run or a queue still uses is freed when that ends. No build or
     * save starts afterwards.
     */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        Retirement retirement = retire(current);
        if (await(retirement.saved(), SAVE_WAIT_SECONDS)) {
            await(CompletableFuture.allOf(retirement.freed(), lastReset), FREE_WAIT_SECONDS);
        }
        closingEnded = true;
    }

    private record Retirement(CompletableFuture<?> saved, CompletableFuture<?> freed) {}

    /** Leaves every driver call to the runtime's threads, since the driver may have stopped answering. */
    private static Retirement retire(DeviceContext old) {
        List<CachedProgram> programs = old.programs.close();
        Runnable freeMemory = old.budget.close(old.pool);
        programs.forEach(program -> program.built.completeExceptionally(old.device.failure("its context was closed")));
        List<CachedProgram> built = programs.stream()
                .filter(program -> !program.built.isCompletedExceptionally())
                .toList();
        CompletableFuture<?> saved = CompletableFuture.allOf(
                built.stream().map(program -> program.saved).toArray(CompletableFuture<?>[]::new));
        CompletableFuture<?> memoryFreed = CompletableFuture.runAsync(freeMemory, old.threads);
        CompletableFuture<?> restFreed = CompletableFuture.runAsync(
                () -> {
                    built.forEach(CachedProgram::save);
                    programs.forEach(program -> program.handles.release());
                    old.handles.release();
                },
                old.threads);
        return new Retirement(saved, CompletableFuture.allOf(memoryFreed, restFreed));
    }

    private boolean await(CompletableFuture<?> work, long seconds) {
        try {
            work.get(seconds, TimeUnit.SECONDS);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.log(Level.WARNING, "Closing {0} goes on in the background: {1}", current.device.info(), e);
        }
        return false;
    }
}
