package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.OutputForm;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource;
import io.gpuflux.scheduler.internal.device.codegen.ProgramWriter;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.Execution;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Requirements;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs plans on one OpenCL device: copy in, launch, wait, copy out. */
public final class OpenClDevice implements Device {
    private final DeviceRuntime context;
    private final FoundDevice device;
    private final Traits traits;
    private final Meters meters;
    private final long memory;
    /** Spares a pipeline that is assembled for each request from being written out each time. */
    private final LruCache<ProgramWriter.Key, ProgramSource> sources = new LruCache<>(128);

    private final Map<Plan, Map<Tuning, Prepared>> prepared = Collections.synchronizedMap(new WeakHashMap<>());

    /** A plan on this device. Its source is written when first needed, which is never inside a signal. */
    private final class Prepared {
        final DevicePlan on;
        final BatchPlanner fitting;
        final int largestBatch;
        private volatile @Nullable ProgramSource source;

        Prepared(Plan plan, Tuning tuning) {
            on = new DevicePlan(plan, tuning, device);
            fitting = new BatchPlanner(on, memory, device.transfer() != Transfer.SHARED);
            largestBatch = fitting.largestBatch(plan);
        }

        ProgramSource source() {
            ProgramSource written = source;
            if (written == null) {
                written = sources.get(on.key, ProgramWriter::write);
                source = written;
            }
            return written;
        }
    }

    /** Takes over the context. */
    public OpenClDevice(DeviceRuntime context, FoundDevice device, long memoryLimit, Meters meters) {
        this.traits = Traits.ofOpenCl(device.info(), Runtime.getRuntime().availableProcessors());
        this.meters = meters;
        this.context = context;
        this.device = device;
        this.memory = Math.min(memoryLimit, device.info().memory());
    }

    @Override
    public Traits traits() {
        return traits;
    }

    @Override
    public Meters meters() {
        return meters;
    }

    @Override
    public int largestBatch(Plan plan, Tuning tuning) {
        return prepared(plan, tuning).largestBatch;
    }

    @Override
    public Kernels describe(Plan plan, Tuning tuning) {
        Prepared ready = prepared(plan, tuning);
        return new Kernels(
                ready.source().text(),
                ready.on.geometry.filledIn(tuning, plan, ready.on.items),
                Launches.describe(plan, ready.on));
    }

    @Override
    public CompletableFuture<?> prepare(Plan plan, Tuning tuning) {
        return context.prepare(prepared(plan, tuning).source().text());
    }

    @Override
    public Runner newRunner() {
        CommandQueue queue = context.openQueue();
        return new Runner() {
            @Override
            public Result run(Plan plan, Tuning tuning, Batch batch, Watch watch) {
                Prepared ready = prepared(plan, tuning);
                int period = Staging.period(plan, batch, ready.on.geometry.width());
                Attempt attempt = new Attempt(plan, ready.on, ready.source(), batch, period, queue, watch);
                Result result = attempt.run(ready.fitting.choose(plan, batch, period == 0));
                return result != null
                        ? result
                        : Objects.requireNonNull(attempt.run(ready.fitting.afterOverrun(plan, batch, period == 0)));
            }

            @Override
            public void close() {
                queue.close();
            }
        };
    }

    @Override
    public void reset() {
        context.reset();
    }

    @Override
    public void trim() {
        // A weak map lets go of collected plans, and so of their matrices, only when it is used.
        prepared.remove(null);
        context.trim();
    }

    @Override
    public void close() {
        prepared.clear();
        context.close();
    }

    private Prepared prepared(Plan plan, Tuning tuning) {
        Map<Tuning, Prepared> byTuning =
                prepared.computeIfAbsent(plan, added -> Collections.synchronizedMap(new HashMap<>()));
        try {
            return byTuning.computeIfAbsent(tuning, added -> new Prepared(plan, tuning));
        } catch (IllegalArgumentException badTuning) {
            throw new UnfitException(badTuning);
        }
    }

    private record Attempt(
            Plan plan, DevicePlan on, ProgramSource source, Batch batch, int period, CommandQueue queue, Watch watch) {
        /** Returns null if the counters did not reach. */
        @Nullable
        Result run(BatchLayout footprint) {
            Requirements needs = new Requirements(
                    source.text(),
                    footprint.inputBytes,
                    footprint.outputBytes,
                    footprint.scratchBytes,
                    on.residents,
                    watch::started);
            try (Execution run = queue.begin(needs)) {
                Staging.write(plan, on, footprint, batch, period == 0, run.input());
                run.upload(footprint.inputBytes);
                run.clear(
                        run.outputBuffer(),
                        0,
                        on.key.flagBytes() + (footprint.sink == OutputForm.COUNTS ? on.counterBytes : 0));
                Launches launches = new Launches(plan, on, source, footprint, run);
                if (plan.matrices().isEmpty()) {
                    launches.map(period, batch.offset());
                } else {
                    launches.products();
                }
                run.download(0, footprint.outputBytes);
                return watch.answered()
                        ? new Readback(plan, on, footprint, batch, run.output()).read()
                        : new Result.Flagged();
            }
        }
    }
}
