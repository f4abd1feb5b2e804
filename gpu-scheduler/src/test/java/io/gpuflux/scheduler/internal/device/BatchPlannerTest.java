package io.gpuflux.scheduler.internal.device;

import static io.gpuflux.scheduler.internal.device.codegen.Described.CPU;
import static io.gpuflux.scheduler.internal.device.codegen.Described.GPU;
import static io.gpuflux.scheduler.internal.device.codegen.Described.histogram;
import static io.gpuflux.scheduler.internal.device.codegen.Described.matrix;
import static io.gpuflux.scheduler.internal.device.codegen.Described.product;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.Product;
import io.gpuflux.scheduler.internal.device.codegen.RowBlock;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How matrices and batches are fitted into memory. */
class BatchPlannerTest {
    private static final int SIZE = 1024;
    private static final Csr MATRIX = matrix(SIZE, row -> 4);
    private static final Plan PRODUCT = product(MATRIX);
    private static final long MATRIX_BYTES = 52L * SIZE + 64;
    private static final long VECTOR_BYTES = 8L * SIZE;

    @Test
    void rowBlocksCoverTheMatrixAndEachArrayFitsAnAllocation() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            int most = random.nextInt(1, 40);
            int[] lengths = random.ints(random.nextInt(100), -most, most + 1).toArray();
            Csr matrix = matrix(lengths.length, row -> Math.max(0, lengths[row]));
            long allocation = 8L * (most + 1);
            int next = 0;
            Product merge = new Product(SpmvKernel.MERGE, 1, 1);
            for (RowBlock block : RowBlock.split(matrix, allocation)) {
                assertThat(block.firstRow()).isEqualTo(next);
                assertThat(block.rows()).isPositive();
                assertThat(block.arrays(PRODUCT.last().vectorElement(), merge, merge.tiles(block, 1))
                                .values())
                        .as("seed %d", seed)
                        .allMatch(array -> array.bytes() <= allocation);
                next += block.rows();
            }
            assertThat(next).isEqualTo(matrix.rows());
        }
    }

    @Test
    void aMatrixIsWrittenAlikeWholeAndInChunks() {
        Random random = new Random(1);
        Csr matrix = matrix(50, row -> row % 7);
        Arrays.setAll(matrix.values(), entry -> random.nextGaussian());
        Product merge = new Product(SpmvKernel.MERGE, 1, 3);
        RowBlock block = new RowBlock(matrix, 10, 33);
        for (Element element : List.of(Element.FLOAT, Element.DOUBLE)) {
            block.arrays(element, merge, merge.tiles(block, 1)).forEach((name, array) -> {
                int bytes = (int) array.bytes();
                ByteBuffer whole = ByteBuffer.allocate(bytes);
                array.fill().write(whole, 0);
                ByteBuffer chunked = ByteBuffer.allocate(bytes);
                for (int offset = 0; offset < bytes; offset += 24) {
                    array.fill().write(chunked.slice(offset, Math.min(24, bytes - offset)), offset);
                }
                assertThat(bytes).isGreaterThan(48);
                assertThat(chunked.array()).as(name).isEqualTo(whole.array());
            });
        }
    }

    @Test
    void aRowThatIsTooLargeStandsAlone() {
        assertThat(RowBlock.split(matrix(5, row -> row == 2 ? 100 : 1), 80))
                .extracting(RowBlock::rows)
                .containsExactly(2, 1, 2);
    }

    @Test
    void batchesShrinkWithMemoryUntilNotOneVectorFits() {
        assertThat(IntStream.of(2, 3, 18, 72, 144)
                        .map(room -> withRoom(PRODUCT, room).largestBatch(PRODUCT.captures())))
                .containsExactly(0, 1, 2, 8, 16);
    }

    @Test
    void aMatrixThatStandsTwiceIsCountedOnce() {
        Plan twice = product(MATRIX, MATRIX);
        assertThat(withRoom(twice, 4).largestBatch(twice.captures())).isEqualTo(1);
    }

    @Test
    void vectorsShareAPassWhereThereAreEnoughAndTheyFit() {
        assertThat(withRoom(PRODUCT, 100).choose(vectors(2)).width).isEqualTo(1);
        assertThat(withRoom(PRODUCT, 100).choose(vectors(3)).width).isEqualTo(8);
        assertThat(withRoom(PRODUCT, 10).choose(vectors(3)).width).isEqualTo(1);
    }

    @Test
    void countsComeBackWhereTheyAreSmallerThanBuckets() {
        Plan plan = histogram(1024);
        BatchPlanner planner = planner(plan, GPU, 1 << 30);
        assertThat(List.of(samples(344, true), samples(343, true), samples(5000, false)))
                .extracting(batch -> planner.choose(batch.with(plan.captures())).counting())
                .containsExactly(true, false, false);
    }

    @Test
    void countersAreTriedAgainAWhileAfterAnOverrun() {
        Plan plan = histogram(16);
        BatchPlanner planner = planner(plan, GPU, 1 << 30);
        Batch batch = samples(5000, true).with(plan.captures());
        assertThat(planner.afterOverrun(batch).counting()).isFalse();
        assertThat(IntStream.range(0, 20).mapToObj(i -> planner.choose(batch).counting()))
                .startsWith(false)
                .endsWith(true);
    }

    private static BatchPlanner withRoom(Plan plan, int vectors) {
        return planner(plan, CPU, MATRIX_BYTES + vectors * VECTOR_BYTES);
    }

    private static BatchPlanner planner(Plan plan, FoundDevice device, long memory) {
        return new BatchPlanner(new DevicePlan(plan, Tuning.defaults(), device), memory, device == GPU);
    }

    private static Batch vectors(int count) {
        Object[] arrays = Collections.nCopies(count, new double[SIZE]).toArray();
        return Batches.ofArrays(new Object[][] {arrays}, count, false);
    }

    private static Batch samples(int count, boolean oneHistogram) {
        return Batches.ofArrays(new Object[][] {{new double[count]}}, 1, oneHistogram);
    }
}
