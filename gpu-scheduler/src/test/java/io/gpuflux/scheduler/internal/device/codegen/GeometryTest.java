package io.gpuflux.scheduler.internal.device.codegen;

import static io.gpuflux.scheduler.internal.device.codegen.Described.CPU;
import static io.gpuflux.scheduler.internal.device.codegen.Described.GPU;
import static io.gpuflux.scheduler.internal.device.codegen.Described.SMALL_GPU;
import static io.gpuflux.scheduler.internal.device.codegen.Described.histogram;
import static io.gpuflux.scheduler.internal.device.codegen.Described.matrix;
import static io.gpuflux.scheduler.internal.device.codegen.Described.product;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.bins.ExponentialBinning;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The choice of kernel, group and grid. */
class GeometryTest {
    private static final Tuning USUAL = Tuning.defaults();
    private static final Csr SHORT_ROWS = matrix(10_000, row -> 1);
    private static final Csr LONG_ROWS = matrix(1000, row -> 70);
    private static final Csr ONE_HUGE_ROW = matrix(10_000, row -> row == 7 ? 50_000 : 2);

    @Test
    void aGpuGoesByTheLengthsOfTheRows() {
        assertThat(kernel(SHORT_ROWS, USUAL, GPU)).isEqualTo(new Product(SpmvKernel.ROW, 1, 0));
        assertThat(kernel(matrix(0, row -> 0), USUAL, GPU).kernel()).isEqualTo(SpmvKernel.ROW);
        assertThat(kernel(LONG_ROWS, USUAL, GPU)).isEqualTo(new Product(SpmvKernel.LANES, 32, 0));
        assertThat(kernel(ONE_HUGE_ROW, USUAL, GPU).kernel()).isEqualTo(SpmvKernel.MERGE);
        assertThat(kernel(matrix(2, row -> 50_000), USUAL, GPU).kernel()).isEqualTo(SpmvKernel.MERGE);
    }

    @Test
    void aRowIsSharedByAtMostAGroup() {
        Csr dense = matrix(20, row -> 4000);
        assertThat(kernel(dense, USUAL, GPU).lanes()).isEqualTo(256);
        assertThat(kernel(dense, USUAL, SMALL_GPU).lanes()).isEqualTo(64);
    }

    @Test
    void aCpuSplitsRowsOnlyWhenOneIsMoreThanACoresShare() {
        assertThat(List.of(SHORT_ROWS, LONG_ROWS, matrix(10_000, row -> row == 7 ? 5000 : 20), ONE_HUGE_ROW))
                .extracting(matrix -> kernel(matrix, USUAL, CPU).kernel())
                .containsExactly(SpmvKernel.ROW, SpmvKernel.ROW, SpmvKernel.ROW, SpmvKernel.MERGE);
    }

    @Test
    void aTuningOverridesTheChoice() {
        for (FoundDevice device : List.of(CPU, GPU)) {
            for (SpmvKernel forced : SpmvKernel.values()) {
                assertThat(kernel(LONG_ROWS, USUAL.withSpmvKernel(forced), device)
                                .kernel())
                        .isEqualTo(forced);
            }
            assertThat(kernel(SHORT_ROWS, USUAL.withLanesPerRow(512), device))
                    .isEqualTo(new Product(SpmvKernel.LANES, 512, 0));
        }
    }

    @Test
    void aMatrixGetsTheSameKernelInAnyChain() {
        Geometry chain = choose(product(SHORT_ROWS, ONE_HUGE_ROW), USUAL, GPU);
        assertThat(chain.products()).containsExactly(kernel(SHORT_ROWS, USUAL, GPU), kernel(ONE_HUGE_ROW, USUAL, GPU));
    }

    @Test
    void theGridFollowsTheWorkUpToWhatFillsTheDevice() {
        DevicePlan on = new DevicePlan(product(SHORT_ROWS), USUAL, GPU);
        DevicePlan.TiledBlock block = on.blocks.get(0).get(0);
        assertThat(on.groupsForProduct(block, 1)).isEqualTo(40);
        assertThat(on.groupsForProduct(block, 1000)).isEqualTo(8 * 80);
    }

    @Test
    void countersLiveAsCloseAsTheyFit() {
        assertThat(choose(histogram(8192), USUAL, GPU).counters()).isEqualTo(Counters.LOCAL);
        assertThat(choose(histogram(8192), USUAL, GPU).packed()).isFalse();
        assertThat(choose(histogram(16_384), USUAL, GPU).counters()).isEqualTo(Counters.LOCAL);
        assertThat(choose(histogram(16_385), USUAL, GPU).counters()).isEqualTo(Counters.GLOBAL);
        assertThat(choose(histogram(8192), USUAL, SMALL_GPU).counters()).isEqualTo(Counters.GLOBAL);
        assertThat(choose(histogram(65_536), USUAL, CPU).counters()).isEqualTo(Counters.PRIVATE);
        assertThat(choose(histogram(65_537), USUAL, CPU).counters()).isEqualTo(Counters.HOST);
    }

    @Test
    void theDefaultExponentialBinsFit48KibWithAllTheirOctaves() {
        Plan plan = Fusion.fuse(List.of(Element.DOUBLE), List.of(new Stage.Bin(List.of(ExponentialBinning.of(8, 0)))));
        DevicePlan on = new DevicePlan(plan, USUAL, GPU);
        assertThat(on.geometry.counters()).isEqualTo(Counters.LOCAL);
        assertThat(on.sharedBytes(true)).isLessThan(48 << 10);
        assertThat(on.ring).isEqualTo(2 * 32 * 256);
    }

    @Test
    void aGroupCountsAtLeastAsManyValuesAsItHasLocalCounters() {
        assertThat(new DevicePlan(histogram(8192), USUAL, GPU).groupsForValues(1 << 20))
                .isEqualTo(128);
        assertThat(new DevicePlan(histogram(256), USUAL, GPU).groupsForValues(1 << 20))
                .isEqualTo(512);
    }

    @Test
    void whatADeviceCannotRunIsRefusedWithItsLimit() {
        refused(histogram(4), USUAL.withGroupSize(2048), "has 1024");
        refused(histogram(32_768), USUAL.withCounters(Counters.LOCAL), "has 49152");
        refused(product(LONG_ROWS), USUAL.withLanesPerRow(2048), "has 1024");
        refused(product(LONG_ROWS), USUAL.withGroupSize(1024).withVectorWidth(16), "has 49152");
        refused(product(LONG_ROWS), USUAL.withGroupSize(8).withLanesPerRow(16), "more lanes");
    }

    private static void refused(Plan plan, Tuning tuning, String limit) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> choose(plan, tuning, GPU))
                .withMessageContaining(limit);
    }

    private static Product kernel(Csr matrix, Tuning tuning, FoundDevice device) {
        return choose(product(matrix), tuning, device).products().get(0);
    }

    private static Geometry choose(Plan plan, Tuning tuning, FoundDevice device) {
        return Geometry.choose(plan, tuning, device.info(), device.limits());
    }
}
