package io.gpuflux.scheduler.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.device.codegen.Described;
import io.gpuflux.scheduler.internal.device.codegen.Geometry;
import io.gpuflux.scheduler.internal.device.runtime.DeviceLimits;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Local counters of 16 bits, on a device that is said to have a GPU's local memory. */
class PackedCountersTest {
    private static final int BINS = 16_384;

    @Test
    void countsAreExactWhenEitherHalfOfAWordOverflows() {
        // One group counts it all: long runs in a low and a high half, then both halves of one word by turns.
        Tuning oneGroup =
                Tuning.defaults().withShape(Tuning.Shape.GPU).withGroupSize(2).withItemsPerWorkItem(1 << 20);
        Random random = new Random(1);
        double[] samples = new double[900_000];
        Arrays.setAll(
                samples,
                i -> i < 150_000 ? 10 : i < 300_000 ? 21 : i < 850_000 ? 10 + random.nextInt(2) : random.nextInt(BINS));
        samples[0] = 0;
        samples[1] = BINS - 1;
        int[] expected = new int[BINS];
        Arrays.stream(samples).forEach(sample -> expected[(int) sample]++);

        FoundDevice device = Rig.device().withLimits(new DeviceLimits(256, 48 << 10, 1 << 26, Set.of()));
        Plan plan = Described.histogram(BINS);
        assertThat(Geometry.choose(plan, oneGroup, device.info(), device.limits())
                        .packed())
                .isTrue();
        try (Rig rig = new Rig(device, new MemoryBudget(1 << 26), null);
                Device.Runner runner = new OpenClDevice(rig.context, device, 1 << 26, rig.meters).newRunner()) {
            Batch batch = Batches.ofArrays(new Object[][] {{samples}}, 1, true).with(plan.captures());
            Tally tally = ((Output.Counted)
                            runner.run(plan, oneGroup, batch, Rig.UNWATCHED).output(0))
                    .tally();

            assertThat(tally.firstCode()).isEqualTo(Binning.FIRST_BUCKET);
            assertThat(tally.counts()).isEqualTo(expected);
        }
    }
}
