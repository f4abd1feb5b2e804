package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.backend.FallbackDevice.DirectRunner;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The earliest stage may fail anywhere in an array, so each flagged slice needs an answer about all of it. */
class FailingSlicesTest {
    private static final int SLICES = 100;
    private static final int SLICE = 2000;

    private final Plan plan = Plans.ints(Plans.rejecting("first", Type.INT, 1), Plans.rejecting("second", Type.INT, 2));
    private final int[] array = new int[SLICES * SLICE];
    private final AtomicLong probedRows = new AtomicLong();

    @Test
    void slicesThatAllFailSearchTheirArrayOnce() {
        Arrays.fill(array, 2);
        array[array.length - 1] = 1;

        assertThat(searchFromEverySlice())
                .allSatisfy(outcome -> assertThat(outcome.error()).hasMessage("first at " + (array.length - 1)));
        assertThat(probedRows).hasValue(array.length);
    }

    @Test
    void soDoSlicesThatOnlyADeviceFlagged() {
        assertThat(searchFromEverySlice()).allMatch(outcome -> outcome.error() == null && outcome.result() != null);
        assertThat(probedRows).hasValue(array.length);
    }

    private List<Engine.Outcome> searchFromEverySlice() {
        Batch.SlicedArray shared = new Batch.SlicedArray();
        return IntStream.range(0, SLICES)
                .parallel()
                .mapToObj(index -> Batches.ofSlice(new Object[][] {{array}}, index * SLICE, SLICE, false, shared))
                .map(slice -> new FailureSearch(plan, countingRunner()).outcome(Batches.bound(plan, slice)))
                .toList();
    }

    private DirectRunner countingRunner() {
        DirectRunner real = Rig.JVM.newRunner();
        return new DirectRunner() {
            @Override
            public Result run(Plan probe, Batch batch) {
                probedRows.addAndGet(batch.size());
                return real.run(probe, batch);
            }

            @Override
            public Result runUnchecked(Plan sound, Batch batch) {
                return real.runUnchecked(sound, batch);
            }
        };
    }
}
