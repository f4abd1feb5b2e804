package io.gpuflux.scheduler.internal.device.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One source, built or being built. The cache, the build, a pending save and each worker hold references to it. */
final class CachedProgram {
    private static final System.Logger LOG = System.getLogger(CachedProgram.class.getName());
    private static final String OPTIONS = "-w -cl-std=CL1.2";

    /** A device that cannot keep this option fails the build. */
    private static final String EXACT_DIVISION = " -cl-fp32-correctly-rounded-divide-sqrt";

    private static final long BUILD_WAIT_MINUTES = 5;

    /** Fetching a binary has PoCL compile every kernel, and stalls workers meanwhile: so let the stream start first. */
    private static final long SAVE_DELAY_SECONDS = 2;

    final DeviceContext context;
    final String source;
    final Handles handles;
    final CompletableFuture<Boolean> built = new CompletableFuture<>();

    /** Completes once nothing is left to write to the disk cache. */
    final CompletableFuture<Boolean> saved = new CompletableFuture<>();

    private final AtomicBoolean unsaved = new AtomicBoolean();
    private final AtomicBoolean begun = new AtomicBoolean();
    private final AtomicBoolean evicted = new AtomicBoolean();
    private volatile @Nullable Handle handle;
    private volatile boolean inFirstRun;

    @GuardedBy("this")
    private @Nullable Thread compiling;

    /** The same for all who ask, so that they can tell this build from a later one of the same source. */
    final Device.Code code = evicted::get;

    CachedProgram(DeviceContext context, String source) {
        this.context = context;
        this.source = source;
        this.handles = context.handles.child();
    }

    Handle handle() {
        return Objects.requireNonNull(handle);
    }

    /** Loads the program from the disk cache, or else compiles it. */
    void build() {
        Handle clContext = context.open().context();
        if (load(clContext)) {
            context.meters.diskCacheHits.incrementAndGet();
            saved.complete(true);
            return;
        }
        beginCompiling();
        try {
            handle = handles.own(context.driver.buildProgram(clContext, context.device.device(), source, options()));
        } catch (DeviceException e) {
            throw new DeviceException(e.getMessage() + "\nThe source:\n" + source, e);
        } finally {
            endCompiling();
        }
        context.meters.kernelCompilations.incrementAndGet();
        if (context.disk == null) {
            saved.complete(true);
        } else {
            handles.retain();
            unsaved.set(true);
            saveSoon();
        }
    }

    private synchronized void beginCompiling() {
        if (evicted()) {
            throw context.device.failure("its context was closed");
        }
        compiling = Thread.currentThread();
    }

    private synchronized void endCompiling() {
        compiling = null;
        Thread.interrupted();
    }

    /** Waits for the build, on behalf of a run. */
    void await() throws InterruptedException {
        try {
            built.get(BUILD_WAIT_MINUTES, TimeUnit.MINUTES);
        } catch (ExecutionException e) {
            // Each waiter gets an exception of its own, since Reactor adds to those that it passes on.
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new DeviceException(String.valueOf(cause.getMessage()), cause);
        } catch (TimeoutException e) {
            throw context.device.failure("clBuildProgram has not answered in " + BUILD_WAIT_MINUTES + " minutes");
        }
    }

    void runBegan() {
        if (begun.getAndSet(true)) {
            context.meters.memoryCacheHits.incrementAndGet();
        } else {
            inFirstRun = true;
        }
    }

    void runEnded() {
        inFirstRun = false;
    }

    /** Returns whether the cache has let go, so that workers should too. */
    boolean evicted() {
        return evicted.get();
    }

    /** Ends a build's wait for its turn at a {@link SharedCompiler}. Nothing ends one that is in the driver. */
    synchronized void evict() {
        evicted.set(true);
        if (compiling != null) {
            compiling.interrupt();
        }
    }

    /** Writes the binary to the disk cache, if that is still to do and the runtime has not finished closing. */
    void save() {
        if (context.disk == null || !unsaved.getAndSet(false)) {
            return;
        }
        try {
            if (!context.closingEnded.getAsBoolean() && context.disk.usable()) {
                context.disk.write(key(), context.driver.binary(handle()));
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.log(Level.DEBUG, "A program's binary could not be fetched for the kernel cache", e);
        } finally {
            handles.release();
            saved.complete(true);
        }
    }

    void skipSave() {
        if (unsaved.getAndSet(false)) {
            handles.release();
            saved.complete(true);
        }
    }

    private void saveSoon() {
        context.programs.compileLater(Duration.ofSeconds(SAVE_DELAY_SECONDS), () -> {
            if (inFirstRun && unsaved.get()) {
                saveSoon();
            } else {
                save();
            }
        });
    }

    private boolean load(Handle clContext) {
        byte[] binary = context.disk == null ? null : context.disk.read(key());
        if (binary == null) {
            return false;
        }
        try {
            handle = handles.own(context.driver.loadProgram(clContext, context.device.device(), binary, options()));
            return true;
        } catch (DeviceException e) {
            LOG.log(Level.DEBUG, "The driver refused a binary from the kernel cache", e);
            return false;
        }
    }

    private String options() {
        return context.device.limits().lacks().contains(Feature.EXACT_FLOAT_DIVISION)
                ? OPTIONS
                : OPTIONS + EXACT_DIVISION;
    }

    private String key() {
        FoundDevice device = context.device;
        return String.join(
                "\0",
                device.info().name(),
                device.info().vendor(),
                device.info().driver(),
                device.version(),
                options(),
                source);
    }
}
