package io.gpuflux.testing;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.Tuning;

/** Where a conformance test runs. */
public enum Target {
    JVM(Backend.JVM, Tuning.defaults()),
    CPU_SHAPE(Backend.OPENCL, Tuning.defaults().withShape(Tuning.Shape.CPU)),
    GPU_SHAPE(Backend.OPENCL, Tuning.defaults().withShape(Tuning.Shape.GPU));

    private final Backend backend;
    private final Tuning tuning;

    Target(Backend backend, Tuning tuning) {
        this.backend = backend;
        this.tuning = tuning;
    }

    public boolean isOpenCl() {
        return backend != Backend.JVM;
    }

    public Tuning tuning() {
        return tuning;
    }

    /** Returns the scheduler that all tests share, so that each kernel is built once. Do not dispose it. */
    public GpuScheduler scheduler() {
        return SharedSchedulers.use(backend);
    }

    public GpuOperators operators() {
        return GpuOperators.on(scheduler()).tuning(tuning);
    }

    /** Returns a builder for a scheduler of the test's own, with no disk cache. */
    public GpuScheduler.Builder builder() {
        if (isOpenCl()) {
            SharedSchedulers.requireOpenCl();
        }
        return GpuScheduler.builder().backend(backend).noKernelCache();
    }
}
