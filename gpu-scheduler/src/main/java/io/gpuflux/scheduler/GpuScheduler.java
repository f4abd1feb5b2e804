package io.gpuflux.scheduler;

import io.gpuflux.scheduler.internal.dispatch.Dispatcher;
import io.gpuflux.scheduler.internal.setup.SchedulerBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * Runs the batches of gpuflux's operators, on OpenCL devices or on the JVM. It owns the devices' queues, memory and
 * kernels. It is not a Reactor {@code Scheduler}: it runs no {@code Runnable}.
 *
 * <p>A scheduler is safe for any number of threads and streams, and an application needs only one. Its threads are
 * daemons that start when there is work and end when there has long been none.
 */
public sealed interface GpuScheduler extends Disposable, AutoCloseable permits Dispatcher {
    /** Returns a scheduler with the default settings, as {@code builder().build()} does. */
    static GpuScheduler create() {
        return builder().build();
    }

    /** Returns a new builder. */
    static Builder builder() {
        return new SchedulerBuilder();
    }

    /** Returns the back end that was asked for, by the builder or from outside. */
    Backend backend();

    /**
     * Returns the OpenCL devices that were chosen; none if there is only the JVM. {@link Backend#AUTO} lists a CPU runtime
     * even if it builds nothing there.
     */
    List<DeviceInfo> devices();

    /**
     * Returns a sentence for each platform or device that is not used, with the reason, or one that says why there is
     * no OpenCL at all. {@link Backend#JVM} looks for no device, and so skips none. The wording may change.
     */
    List<String> skipped();

    /** Returns what has run where so far. It still works after disposal. */
    SchedulerStats stats();

    /**
     * Returns a {@code Mono} that, once subscribed to, refuses new streams and lets the live ones finish the input that
     * they have accepted. It completes when they have ended and everything is freed. A subscriber that requests
     * nothing holds that up: add a timeout, and then call {@link #dispose}, which cuts the wait short.
     */
    Mono<Void> disposeGracefully();

    /**
     * Fails every live stream, and every later one, with a {@link java.util.concurrent.RejectedExecutionException},
     * and frees everything in the background. It never blocks, and may be called again.
     */
    @Override
    void dispose();

    /** Returns whether the scheduler refuses new streams. */
    @Override
    boolean isDisposed();

    /**
     * Calls {@link #dispose}, and then waits until new kernels are on disk and everything is freed. It stops waiting if
     * a batch is still running after five seconds, and on one of Reactor's non-blocking threads it does not wait. A build
     * that is in a driver's compiler cannot be stopped, and is freed when it ends.
     */
    @Override
    void close();

    /** Collects a scheduler's settings. It is not safe for several threads, and can build many schedulers. */
    sealed interface Builder permits SchedulerBuilder {
        /**
         * Sets the back end. The default is the system property {@code gpuflux.backend}, or else the environment
         * variable {@code GPUFLUX_BACKEND}, or else {@link Backend#AUTO}.
         */
        Builder backend(Backend backend);

        /**
         * Makes {@link Backend#JVM} compute {@link Math}'s transcendental functions with gpuflux's own code, as every
         * other back end does. Their bits are then the same on every device and JDK, and within 2 ulps of the true
         * value. Without this call, {@code Backend.JVM} gives {@code Math}'s bits.
         */
        Builder portableMath();

        /**
         * Uses only the devices that pass a test. The default is the system property {@code gpuflux.device}, or else
         * the environment variable {@code GPUFLUX_DEVICE}, or else all devices. Those two hold a comma-separated list
         * of {@link DeviceInfo#id ids}, {@link DeviceInfo.Kind kinds} and parts of a name, vendor or driver. A CPU runtime
         * that passes such a test or list counts as named, so {@link Backend#AUTO} builds on it.
         */
        Builder devices(Predicate<DeviceInfo> filter);

        /**
         * Bounds the device and staging memory of all devices together. Reaching the limit slows streams down; it is an
         * error only if one row or vector cannot fit. The default is half of each GPU's memory, plus, for CPU devices and
         * integrated GPUs, a quarter of the host's but no more than the heap's limit.
         *
         * @throws IllegalArgumentException if the limit is not positive
         */
        Builder memoryLimit(long bytes);

        /**
         * Keeps built kernels in this folder, and not in the user's cache folder. Whoever can write there can run code
         * in this process.
         *
         * @throws IllegalStateException after {@link #noKernelCache}
         */
        Builder kernelCache(Path directory);

        /**
         * Keeps no kernels on disk. They are still cached in memory.
         *
         * @throws IllegalStateException after {@link #kernelCache}
         */
        Builder noKernelCache();

        /**
         * Sets how long a device may take over one batch before it is set aside and the batch runs again. The default
         * is 30 seconds. A build may take as long, and at least two minutes.
         *
         * @throws IllegalArgumentException if the timeout is not positive
         */
        Builder deviceTimeout(Duration timeout);

        /**
         * Finds the devices and returns a new scheduler. This loads drivers, so it blocks.
         *
         * @throws DeviceException if the back end is {@link Backend#GPU} or {@link Backend#OPENCL} and there is no such
         *     device; the message gives the reasons
         * @throws IllegalArgumentException if a system property or an environment variable names no back end
         */
        GpuScheduler build();
    }
}
