package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailureSearchTest {
    private static final Stage FIRST = Plans.rejecting("first", Type.INT, 1);
    private static final Stage SECOND = Plans.rejecting("second", Type.INT, 2);

    private final FakeDevice gpu = new FakeDevice(0, Kind.GPU);

    @AutoClose
    private final Rig rig = new Rig(Backend.GPU, gpu);

    @Test
    void earlierElementsKeepTheirResults() {
        Plan plan = Plans.ints(FIRST, SECOND, new Stage.Map(Plans.times(10)));
        Engine.Outcome outcome =
                rig.open(plan).run(Plans.batch(new int[] {5, 6}, new int[0], new int[] {7, 2}, new int[] {1}));

        assertThat(outcome.error()).isInstanceOf(ArithmeticException.class).hasMessage("second at 1");
        assertThat(outcome.batch().pieces()).isEqualTo(2);
        assertThat(Plans.arrays(outcome)).containsExactly(new int[] {50, 60}, new int[0]);
        assertThat(rig.stats())
                .extracting("jvmBatches", "deviceBatches", "retries")
                .containsExactly(1L, 0L, 0L);
    }

    @Test
    void theEarliestStageWinsEvenOutsideTheSlice() {
        int[] array = new int[3_000_000];
        Arrays.fill(array, 2);
        array[2_900_000] = 1;
        array[2_950_000] = 1;
        Batch slice = Batches.ofSlice(new Object[][] {{array}}, 1000, 5000, false, new Batch.SlicedArray());
        Engine.Outcome outcome = rig.open(Plans.ints(FIRST, SECOND)).run(slice);

        assertThat(outcome.error()).hasMessage("first at 2900000");
        assertThat(outcome.result()).isNull();
        assertThat(outcome.batch().size()).isZero();
    }

    @Test
    void theEarliestItemWinsWhateverItsStage() {
        int[] items = new int[5000];
        items[3000] = 2;
        items[3001] = 1;
        Engine.Outcome outcome =
                rig.open(Plans.ints(FIRST, SECOND)).run(Batches.ofItems(new Object[][] {{items}}, 4000, false));

        assertThat(outcome.error()).hasMessage("second at 3000");
        assertThat(Plans.arrays(outcome)).containsExactly((Object) new int[3000]);
    }

    @Test
    void droppedRowsThrowNothing() {
        Plan plan = Plans.ints(Plans.dropping(1), FIRST, SECOND);

        assertThat(rig.open(plan).run(Plans.batch((Object) new int[] {1, 0, 2})).error())
                .hasMessage("second at 2");
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void followsValuesThroughAMatrix(Type type) {
        Csr matrix = new Csr(2, new int[] {0, 0, 1, 3}, new int[] {0, 0, 1}, new double[] {1, 2, 3});
        Plan plan = Fusion.fuse(
                List.of(Element.of(type)), List.of(new Stage.Spmv(matrix), Plans.rejecting("product", type, 8)));
        Batch batch = type == Type.FLOAT
                ? Plans.batch(new float[] {1, 1}, new float[] {1, 2})
                : Plans.batch(new double[] {1, 1}, new double[] {1, 2});
        Engine.Outcome outcome = rig.open(plan).run(batch);

        assertThat(outcome.error()).hasMessage("product at 2");
        assertThat(outcome.batch().pieces()).isEqualTo(1);
    }

    @Test
    void ifJavaThrowsNothingItsResultsStand() {
        gpu.flagsEverything = true;
        Engine.Outcome outcome = rig.open(Plans.ints(FIRST)).run(Plans.batch(new int[] {3}, new int[] {4}));

        assertThat(outcome.error()).isNull();
        assertThat(Plans.arrays(outcome)).containsExactly(new int[] {3}, new int[] {4});
    }

    @Test
    void fusedThrowsWhatUnfusedWould() {
        Random random = new Random(6);
        Rig.Client client =
                rig.open(Plans.ints(FIRST, Plans.dropping(3), SECOND, Plans.rejecting("third", Type.INT, 3)));
        for (int round = 0; round < 200; round++) {
            int[][] arrays = new int[1 + random.nextInt(4)][];
            Arrays.setAll(
                    arrays, piece -> random.ints(random.nextInt(4000), 0, 4000).toArray());
            String expected = null;
            int sound = 0;
            while (sound < arrays.length && (expected = unfused(arrays[sound])) == null) {
                sound++;
            }
            Engine.Outcome outcome = client.run(Plans.batch((Object[]) arrays));

            assertThat(outcome.batch().pieces()).isEqualTo(sound);
            assertThat(outcome.error() == null ? null : outcome.error().getMessage())
                    .isEqualTo(expected);
        }
    }

    private static String unfused(int[] array) {
        List<Integer> values = Arrays.stream(array).boxed().toList();
        if (values.contains(1)) {
            return "first at " + values.indexOf(1);
        }
        return values.contains(2) ? "second at " + values.indexOf(2) : null;
    }
}
