package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CountingTest {
    private final JvmRunner runner = new JvmRunner(new JvmCompiler());
    private final Random random = new Random(3);
    private final Plan small = plan(4);
    private final Plan huge = plan(1 << 24);

    @Test
    void extremesOrderTheZeros() {
        double[] choices = {0.0, -0.0, 1, -1, Double.NaN, Double.NEGATIVE_INFINITY};
        for (int combination = 0; combination < 216; combination++) {
            double[] values = new double[20];
            Arrays.fill(values, choices[combination / 36]);
            values[0] = choices[combination % 6];
            values[1] = choices[combination / 6 % 6];
            assertThat(check(small, values)).isInstanceOf(Output.Counted.class);
        }
    }

    @Test
    void aBatchSmallerThanItsLayoutIsBucketed() {
        assertThat(check(plan(256), around(100, 16))).isInstanceOf(Output.Bucketed.class);
    }

    @Test
    void aHugeLayoutCountsOnlyTheSpanThatIsTouched() {
        check(huge, around(9_000_000, 2000));
        for (int centre : new int[] {9_000_000, 9_000_030, 9_000_500, 8_999_900}) {
            Tally tally = ((Output.Counted) check(huge, around(centre, 2000))).tally();
            assertThat(tally.counts()).hasSize(100);
        }
    }

    @Test
    void aHugeLayoutIsCountedFromItsFirstBatchOn() {
        assertThat(check(huge, around(9_000_000, 2000))).isInstanceOf(Output.Counted.class);
    }

    @Test
    void scatteredDataIsBucketedUntilItGathersAgain() {
        check(huge, around(50, 2000));
        double[] scattered = around(50, 2000);
        scattered[7] = 16_000_000;

        assertThat(check(huge, scattered)).isInstanceOf(Output.Bucketed.class);
        check(huge, around(700, 2000));
        assertThat(check(huge, around(700, 2000))).isInstanceOf(Output.Counted.class);
    }

    @Test
    void specialCodesCountWhereverTheRangeLies() {
        for (int centre : new int[] {-500, 0, 53, 5000, -500}) {
            double[] values = around(centre, 2000);
            values[1] = Double.NaN;
            values[2] = -1;
            values[3] = 1e12;
            assertThat(Oracle.check(runner, huge, Oracle.batchOf((Object) values)))
                    .isNotInstanceOf(Result.Flagged.class);
        }
    }

    private Output check(Plan plan, double[] values) {
        return Oracle.check(runner, plan, Oracle.batchOf((Object) values)).output(0);
    }

    private double[] around(int centre, int size) {
        return random.doubles(size, centre - 50, centre + 50).toArray();
    }

    private static Plan plan(int buckets) {
        return Fusion.fuse(List.of(Element.DOUBLE), List.of(new Stage.Bin(List.of(new UnitBins(buckets)))));
    }
}
