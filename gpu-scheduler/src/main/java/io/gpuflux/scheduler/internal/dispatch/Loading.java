package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.Map;

/** Loads the batches of one thread, into arrays that it keeps from one to the next. */
final class Loading implements Loader.Workspace {
    /** More than this is not kept for the next batch. */
    private static final long BUDGET_BYTES = 64L << 20;

    /** Columns are written side by side. At a multiple of 4 KiB apart, they would all compete for one set of the cache. */
    private static final int SLACK_BYTES = 5 * 64;

    private record Slot(int number, Element element) {}

    private final FallbackDevice fallback;
    private final Map<Slot, Object> arrays = new HashMap<>();
    private long bytes;

    Loading(FallbackDevice fallback) {
        this.fallback = fallback;
    }

    /** Returns a batch that a back end can run. The one that this loaded before must no longer be in use. */
    Loader.Loaded load(Plan plan, Batch batch) {
        Loader loader = batch.loader();
        try {
            return loader == null ? () -> batch : loader.load(plan, batch, this);
        } finally {
            if (bytes > BUDGET_BYTES) {
                arrays.clear();
                bytes = 0;
            }
        }
    }

    @Override
    public Object array(int slot, Element element, int length) {
        Slot key = new Slot(slot, element);
        Object array = arrays.get(key);
        int present = array == null ? 0 : Array.getLength(array);
        if (array == null || present < length) {
            array = element.newArray(length + SLACK_BYTES / element.bytes());
            arrays.put(key, array);
            bytes += (long) (Array.getLength(array) - present) * element.bytes();
        }
        return array;
    }

    @Override
    public Result run(Plan plan, Batch batch) {
        try (FallbackDevice.DirectRunner runner = fallback.newRunner()) {
            return runner.runUnchecked(plan, batch);
        }
    }
}
