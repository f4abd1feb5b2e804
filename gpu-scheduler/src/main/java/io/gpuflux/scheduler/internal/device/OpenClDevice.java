package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.Geometry;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource;
import io.gpuflux.scheduler.internal.device.codegen.ProgramWriter;
import io.gpuflux.scheduler.internal.device.codegen.Readback;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRun;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Requirements;
import io.gpuflux.scheduler.internal.device.runtime.SharedCompiler;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs plans on one OpenCL device: copy in, launch, wait, copy out. Any thread may use it. */
public final class OpenClDevice implements Device {
    private final DeviceRuntime runtime;
    private final FoundDevice device;
    private final Traits traits;
    private final Meters meters;
    private final long memory;
    /** Spares a pipeline that is assembled for each request from being written out each time. */
    private final LruCache<DevicePlan.Key, ProgramSource> sources = new LruCache<>(128);

    private final Map<Plan, Map<Tuning, Prepared>> prepared = Collections.synchronizedMap(new WeakHashMap<>());

    /** A plan on this device. Its source is written when first needed, which is never inside a signal. */
    private final class Prepared {
        final DevicePlan onDevice;
        final BatchPlanner planner;
        final Shortage shortage = new Shortage(meters);
        final int largestBatch;
        private volatile @Nullable ProgramSource source;

        Prepared(Plan plan, Tuning tuning) {
            onDevice = new DevicePlan(plan, tuning, device);
            planner = new BatchPlanner(onDevice, memory, device.transfer().stages());
            // There is no batch yet, so the tables that the stages captured stand for those that batches will bring.
            largestBatch = planner.largestBatch(plan.captures());
        }

        ProgramSource source() {
            ProgramSource written = source;
            if (written == null) {
                written = sources.get(onDevice.key, key -> ProgramWriter.write(onDevice));
                source = written;
            }
            return written;
        }

        Result run(Plan plan, Batch batch, CommandQueue queue, Watch watch) {
            Result result = run(plan, batch, planner.choose(batch), queue, watch);
            return result != null
                    ? result
                    : Objects.requireNonNull(run(plan, batch, planner.afterOverrun(batch), queue, watch));
        }

        /** Returns null if the batch's buckets were too far apart for the counters. */
        @Nullable
        Result run(Plan plan, Batch batch, BatchLayout layout, CommandQueue queue, Watch watch) {
            long inputBytes = layout.inputBytesWithTables(batch);
            if (inputBytes > layout.inputBytes && inputBytes > onDevice.largestBuffer) {
                throw new UnfitException(new DeviceException("The arrays of one item take " + inputBytes
                        + " bytes, but " + device.info().name() + " takes " + onDevice.largestBuffer
                        + " at once"));
            }
            Requirements requirements = new Requirements(
                    source().text(),
                    inputBytes,
                    layout.outputBytes,
                    layout.scratchBytes,
                    onDevice.residents(batch.captures()),
                    watch::started);
            try (DeviceRun run = queue.begin(requirements)) {
                layout.writeInput(batch, run.input());
                run.upload(inputBytes);
                BatchLayout.Range zeroed = layout.zeroed();
                run.clear(run.outputBuffer(), zeroed.start(), zeroed.bytes());
                new Launcher(onDevice, source(), layout, run).launch(batch);
                Readback readback = new Readback(plan, batch, layout, run.output());
                readback.fetch(run::download);
                return watch.answered() ? readback.read() : new Result.Flagged();
            }
        }
    }

    /** Takes over the runtime. */
    public OpenClDevice(DeviceRuntime runtime, FoundDevice device, long memoryLimit, Meters meters) {
        this.traits = Traits.ofOpenCl(device.info(), Runtime.getRuntime().availableProcessors());
        this.meters = meters;
        this.runtime = runtime;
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
    public Optional<String> whyInexact(Plan plan) {
        return Exactness.whyNot(plan, device.limits().lacks());
    }

    @Override
    public int largestBatch(Plan plan, Tuning tuning) {
        Prepared ready = prepared(plan, tuning);
        if (ready.largestBatch == 0) {
            throw new UnfitException(new DeviceException(traits.label() + ": "
                    + ready.planner.whyNothingFits(
                            plan.captures(), memory < device.info().memory())));
        }
        return ready.largestBatch;
    }

    @Override
    public Kernels describe(Plan plan, Tuning tuning) {
        Prepared ready = prepared(plan, tuning);
        return new Kernels(
                ready.source().text(),
                ready.onDevice.geometry.filledIn(tuning, plan, ready.onDevice.items),
                Launcher.describe(ready.onDevice, Geometry.hasHistogram(plan)));
    }

    @Override
    public CompletableFuture<?> prepare(Plan plan, Tuning tuning) {
        return runtime.prepare(prepared(plan, tuning).source().text());
    }

    @Override
    public long nanosSinceCompiling() {
        return SharedCompiler.serves(device.info().driver()) ? SharedCompiler.nanosSinceUse() : Long.MAX_VALUE;
    }

    @Override
    public Runner newRunner() {
        CommandQueue queue = runtime.openQueue();
        return new Runner() {
            @Override
            public Result run(Plan plan, Tuning tuning, Batch batch, Watch watch) {
                Prepared ready = prepared(plan, tuning);
                return ready.shortage.run(plan, batch, part -> ready.run(plan, part, queue, watch));
            }

            @Override
            public void close() {
                queue.close();
            }
        };
    }

    @Override
    public void reset() {
        runtime.reset();
    }

    @Override
    public void trim() {
        // A weak map lets go of collected plans, and so of their matrices, only when it is used.
        prepared.remove(null);
        runtime.trim();
    }

    @Override
    public void close() {
        prepared.clear();
        runtime.close();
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
}
