package io.gpuflux.testing;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.setup.SchedulerBuilder;
import java.util.List;

/** Where a conformance test runs. */
public enum Target {
    /** The JVM as users get it, whose scalar and vector loops race. */
    JVM(null),
    JVM_SCALAR(LoopForm.SCALAR),
    JVM_AUTO_VECTORISED(LoopForm.AUTO_VECTORISED),
    JVM_VECTOR_API(LoopForm.VECTOR_API),
    CPU_SHAPE(Backend.OPENCL, null, Tuning.defaults().withShape(Tuning.Shape.CPU)),
    /** It has a GPU's transfers too, through pinned memory, on a device that would share the host's. */
    GPU_SHAPE(Backend.OPENCL, null, Tuning.defaults().withShape(Tuning.Shape.GPU));

    private final Backend backend;
    private final LoopForm loops;
    private final Tuning tuning;

    Target(LoopForm loops) {
        this(Backend.JVM, loops, Tuning.defaults());
    }

    Target(Backend backend, LoopForm loops, Tuning tuning) {
        this.loops = loops;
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
        return SharedSchedulers.use(this);
    }

    public GpuOperators operators() {
        return GpuOperators.on(scheduler()).tuning(tuning);
    }

    /** Returns a builder for a scheduler of the test's own, with no disk cache. */
    public GpuScheduler.Builder builder() {
        if (isOpenCl()) {
            SharedSchedulers.requireOpenCl();
        }
        return uncheckedBuilder();
    }

    GpuScheduler.Builder uncheckedBuilder() {
        if (loops == LoopForm.VECTOR_API
                && ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            SharedSchedulers.lacking(new IllegalStateException("Java was started without the Vector API"));
        }
        SchedulerBuilder builder = new SchedulerBuilder().backend(backend).noKernelCache();
        return loops == null ? builder.adapt(this::adapt) : builder.loops(loops);
    }

    /** The suite needs all of Java's arithmetic, so it leaves out the devices that lack some. */
    private List<FoundDevice> adapt(List<FoundDevice> found) {
        return found.stream()
                .filter(device -> device.limits().lacks().isEmpty())
                .map(device -> this == GPU_SHAPE && device.transfer() == Transfer.SHARED
                        ? device.withTransfer(Transfer.PINNED)
                        : device)
                .toList();
    }
}
