package io.gpuflux.bench;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/** A pipeline on a scheduler of its own. Each run assembles it anew, subscribes, and waits for the last result. */
final class OnGpuflux implements Contender {
    static final Setting DEFAULT = new Setting("gpuflux", Backend.AUTO, UnaryOperator.identity());
    static final Setting OPENCL = new Setting("gpuflux, OPENCL", Backend.OPENCL, UnaryOperator.identity());
    static final Setting JVM = new Setting("gpuflux, JVM", Backend.JVM, UnaryOperator.identity());
    static final Setting[] EVERY_BACKEND = {DEFAULT, OPENCL, JVM};

    record Setting(String label, Backend backend, UnaryOperator<GpuOperators> change) {}

    interface Pipeline {
        Flux<?> assemble(GpuOperators operators);
    }

    private final GpuScheduler scheduler;
    private final GpuOperators operators;
    private final Pipeline pipeline;

    OnGpuflux(Setting setting, Pipeline pipeline) {
        this.scheduler = GpuScheduler.builder().backend(setting.backend()).build();
        this.operators = setting.change().apply(GpuOperators.on(scheduler));
        this.pipeline = pipeline;
        GpuOperators.warmUp(pipeline.assemble(operators)).block();
    }

    @Override
    public void run(Consumer<Object> results) {
        pipeline.assemble(operators).doOnNext(results).blockLast();
    }

    @Override
    public String note() {
        SchedulerStats stats = scheduler.stats();
        long batches = stats.deviceBatches() + stats.jvmBatches();
        return scheduler.backend() == Backend.AUTO
                ? Math.round(100.0 * stats.deviceBatches() / batches) + "% of batches on OpenCL"
                : "";
    }

    @Override
    public void close() {
        scheduler.close();
    }
}
