package io.gpuflux.bench;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/**
 * A job on a scheduler of its own. The first run makes the operators, and nothing waits for a kernel to be built, so
 * both count as warm-up.
 */
final class OnGpuflux implements Contender {
    static final Setting PLAIN = Setting.byDefault(SetUp.PLAIN);
    static final Setting WITH_OPENCL = Setting.byDefault(SetUp.OPENCL);
    static final List<Setting> DEFAULTS = List.of(PLAIN, Setting.byDefault(SetUp.VECTOR), WITH_OPENCL);
    static final Setting ONLY_OPENCL =
            new Setting("Backend.OPENCL", SetUp.OPENCL, Backend.OPENCL, UnaryOperator.identity());
    static final Setting ONLY_JVM = new Setting("Backend.JVM", SetUp.PLAIN, Backend.JVM, UnaryOperator.identity());

    record Setting(String label, SetUp setUp, Backend backend, UnaryOperator<GpuOperators> change) {
        private static Setting byDefault(SetUp setUp) {
            return new Setting("gpuflux, " + setUp.label, setUp, Backend.AUTO, UnaryOperator.identity());
        }

        Setting with(String what, UnaryOperator<GpuOperators> other) {
            return new Setting(label + ", " + what, setUp, backend, other);
        }

        Entrant entrant(Supplier<Job> job) {
            return new Entrant(label, Entrant.Role.GPUFLUX, () -> new OnGpuflux(this, job.get())).in(setUp);
        }
    }

    /** Work whose data is made, and which still needs its operators. */
    interface Job {
        Contender on(GpuOperators operators);

        /** Each run subscribes to one pipeline, and waits for its last result. */
        static Job of(Function<GpuOperators, Flux<?>> assemble) {
            return operators -> {
                Flux<?> pipeline = assemble.apply(operators);
                return results -> pipeline.doOnNext(results).blockLast();
            };
        }
    }

    private final Setting setting;
    private final Job job;
    private GpuScheduler scheduler;
    private Contender assembled;

    private OnGpuflux(Setting setting, Job job) {
        this.setting = setting;
        this.job = job;
    }

    @Override
    public void start() {
        scheduler = GpuScheduler.builder().backend(setting.backend).build();
        if (scheduler.devices().isEmpty() == (setting.setUp == SetUp.OPENCL)) {
            throw new IllegalStateException("The set-up " + setting.setUp + " has the devices " + scheduler.devices());
        }
    }

    @Override
    public void run(Consumer<Object> results) {
        if (assembled == null) {
            assembled = job.on(setting.change.apply(GpuOperators.on(scheduler)));
        }
        assembled.run(results);
    }

    @Override
    public Batches batches() {
        SchedulerStats stats = scheduler.stats();
        return new Batches(stats.deviceBatches(), stats.jvmBatches());
    }

    @Override
    public void close() {
        if (scheduler != null) {
            scheduler.close();
        }
    }
}
