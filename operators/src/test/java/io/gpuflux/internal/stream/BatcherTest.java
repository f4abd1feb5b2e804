package io.gpuflux.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.internal.assembly.ChainOperator;
import io.gpuflux.internal.io.Inlets;
import io.gpuflux.internal.lambda.LiveView;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.test.scheduler.VirtualTimeScheduler;

/** The batcher, with a channel that only records and a clock that the test moves. No other thread takes part. */
class BatcherTest {
    private static final Duration DELAY = Duration.ofMillis(10);
    private static final Bins BINS = Bins.even(0, 1, 4);
    private static final int CONCURRENCY = 2;

    private final VirtualTimeScheduler time = VirtualTimeScheduler.create();
    private final List<Batch> submitted = new ArrayList<>();
    private final Queue<Runnable> unfinished = new ArrayDeque<>();
    private final GpuScheduler scheduler =
            GpuScheduler.builder().backend(Backend.JVM).build();
    private final List<double[]> outputs = new ArrayList<>();
    private Backlog backlog;
    private Batcher batcher;
    private int preferredRows = 1000;
    private boolean hasDiscardHook;

    @AfterEach
    void close() {
        scheduler.close();
    }

    @Test
    void smallArraysShareABatchAndAreNeverSplit() {
        open(doubles(100).fusedMap(x -> x + 1));

        add(30, 0, 45, 26, 74, 1);

        assertThat(pieces()).containsExactly(List.of(30, 0, 45), List.of(26, 74));
        batcher.end(null);
        assertThat(pieces()).endsWith(List.of(1));
    }

    @Test
    void aLargeArrayIsSlicedIntoOneResult() {
        open(doubles(100).fusedMap(x -> x + 1));

        add(5, 250);

        assertThat(pieces()).containsExactly(List.of(5), List.of(100), List.of(100), List.of(50));
        assertThat(submitted).map(Batch::offset).containsExactly(0, 0, 100, 200);
        assertThat(backlog.held()).isEqualTo(2);
    }

    @Test
    void batchesEndWithLargeCountWindows() {
        open(doubles(50_000).histogram(BINS, Window.count(10_000)));

        add(6000, 4000, 3000, 25_000, 1000, 2000);

        assertThat(submitted).map(Batch::size).containsExactly(10_000, 3000, 7000, 10_000, 8000, 1000, 2000);
        assertThat(submitted).map(Batch::aggregable).containsExactly(true, true, true, true, true, true, false);
    }

    @Test
    void aBatchLeavesAfterTheDelayOnceItCanBeTakenAndGrowsUntilThen() {
        open(doubles(100).fusedMap(x -> x + 1));
        add(100, 100, 1);
        time.advanceTimeBy(DELAY);
        add(2);
        assertThat(submitted).hasSize(CONCURRENCY);

        unfinished.remove().run();
        batcher.sendIfOverdue();

        assertThat(pieces()).endsWith(List.of(1, 2));
    }

    @Test
    void aTickFollowsWhatArrivedBeforeIt() {
        open(doubles(100).histogram(BINS, Window.time(Duration.ofMillis(5))));
        add(1);
        time.advanceTimeBy(Duration.ofMillis(4));
        add(2, 3);
        time.advanceTimeBy(Duration.ofMillis(1));
        assertThat(backlog.pollFinished()).isNull();

        unfinished.remove().run();

        Arrivals arrivals = ((PendingResult) backlog.pollFinished()).arrivals();
        assertThat(IntStream.range(0, 6).mapToLong(arrivals::of)).containsExactly(0L, 4L, 4L, 4L, 4L, 4L);
        assertThat(backlog.pollFinished()).isEqualTo(new Backlog.Tick(5, 1));
    }

    @Test
    void abandoningHandsOverWhatWasNotSentAndRefusesTheRest() {
        open(doubles(100).fusedMap(x -> x + 1));
        double[] first = {1};
        double[] second = {2, 3};
        batcher.addArray(first, 1);
        batcher.addArray(second, 2);

        assertThat(batcher.abandon()).containsExactly(first, second);
        assertThat(batcher.addArray(first, 1)).isFalse();
        assertThat(submitted).isEmpty();
    }

    @Test
    void aSealedBatchRefusesTheClaimOfAnElement() {
        OpenBatch batch = new OpenBatch(Inlets.<Long>values(Element.LONG, item -> item), new ColumnPool(), 8, false, 0);
        batch.limit(8, 8);
        assertThat(batch.tryAddValue(1)).isTrue();

        assertThat(batch.seal()).isOne();
        assertThat(batch.tryAddValue(2)).isFalse();
    }

    /** Upstream's thread loses its core between writing a row and claiming its slot, and a timer seals the batch. */
    @ParameterizedTest
    @ValueSource(strings = {"silence", "element", "end"})
    void aStragglerIsSentOnceAndInOrderWhateverFollows(String next) {
        open(doubles(2000).<Double>pack(item -> item));
        IntStream.range(0, 2003).forEach(row -> batcher.addValue(0));
        OpenBatch unfenced = batcher.fastPath();
        ((double[]) unfenced.typedColumns().get(0).piece(0))[3] = 42;
        time.advanceTimeBy(Duration.ofSeconds(1));

        assertThat(unfenced.claim(3)).isTrue();
        switch (next) {
            case "element" -> batcher.addValue(Double.doubleToRawLongBits(43));
            case "end" -> batcher.end(null);
            default -> {}
        }
        assertThat(finishedArrays()).map(array -> array.length).startsWith(2000, 3);
        time.advanceTimeBy(Duration.ofSeconds(2));

        assertThat(finishedArrays().stream()
                        .skip(2)
                        .flatMapToDouble(Arrays::stream)
                        .toArray())
                .containsExactly(next.equals("element") ? new double[] {42, 43} : new double[] {42});
    }

    @Test
    void aStragglingItemIsKeptForItsResult() {
        openFilterOfItems();
        OpenBatch unfenced = batcher.fastPath();
        time.advanceTimeBy(Duration.ofSeconds(1));
        unfenced.elements(4).set(3, new Item(42));

        assertThat(unfenced.claim(3)).isTrue();
        batcher.end(null);

        List<Object> held = new ArrayList<>();
        backlog.discard(held::add);
        assertThat(submitted).extracting(Batch::size).containsExactly(2000, 3, 1);
        assertThat(held).hasSize(2004).endsWith(new Item(2002), new Item(42));
    }

    @Test
    void itemsThatADiscardHookMustSeeNeverStraggle() {
        hasDiscardHook = true;
        openFilterOfItems();
        OpenBatch fenced = batcher.fastPath();
        time.advanceTimeBy(Duration.ofSeconds(1));

        assertThat(fenced.claim(3)).isFalse();
    }

    record Item(int number) {}

    private void openFilterOfItems() {
        open(GpuOperators.on(scheduler).batching(2000, DELAY).items(Item.class).filter(item -> item.number() > 0));
        IntStream.range(0, 2003).forEach(number -> batcher.addItem(new Item(number)));
    }

    @Test
    void aColumnIsFilledAgainOnlyAfterItsResultWasEmitted() {
        open(doubles(2).<Double, Double>mapItems(item -> item, x -> x + 1, (item, y) -> y));
        LongStream.range(0, 4).forEach(bits -> batcher.addRow(new long[] {bits}, 0.0));
        unfinished.remove().run();
        batcher.recycle((PendingResult) backlog.pollFinished());
        LongStream.range(0, 4).forEach(bits -> batcher.addRow(new long[] {bits}, 0.0));

        List<Object> columns =
                submitted.stream().map(batch -> batch.columns().get(0).piece(0)).toList();
        assertThat(columns.get(2)).isSameAs(columns.get(0));
        assertThat(new HashSet<>(columns)).hasSize(3);
    }

    @Test
    void eachBatchTakesTheSizeOfThePlaceWhereThePlanRunsThen() {
        open(GpuOperators.on(scheduler).doubles().fusedMap(x -> x + 1));
        add(500);
        preferredRows = 2000;
        add(500, 500, 500, 500);
        assertThat(batcher.limits().budget()).isEqualTo((CONCURRENCY + 1) * 2000);
        preferredRows = 1000;
        add(500, 500, 500);

        assertThat(submitted).extracting(Batch::size).containsExactly(1000, 2000, 1000);
    }

    private DoubleOperators doubles(int maxValues) {
        return GpuOperators.on(scheduler).batching(maxValues, DELAY).doubles();
    }

    private void open(GpuOperator<?, ?> operator) {
        Chain<?, ?> chain = ((ChainOperator<?, ?>) operator).chain();
        Plan plan = chain.plan();
        Supplier<BatchLimits> limits = BatchLimits.following(
                chain, plan, () -> new Engine.Sizes(preferredRows, Integer.MAX_VALUE, CONCURRENCY));
        backlog = new Backlog(new RecordingChannel(), null, this::requireUnlocked, null);
        ReactorThreads threads = new ReactorThreads(time, rejected -> {});
        batcher = new Batcher(
                chain,
                new Chain.Prepared(
                        plan,
                        chain.prepared().binding(),
                        limits,
                        plan.captures(),
                        new LiveView(),
                        chain.prepared().items()),
                backlog,
                threads,
                () -> false,
                () -> hasDiscardHook);
    }

    private void add(int... lengths) {
        for (int length : lengths) {
            assertThat(batcher.addArray(new double[length], length)).isTrue();
        }
    }

    private List<List<Integer>> pieces() {
        return submitted.stream()
                .map(batch -> IntStream.range(0, batch.pieces())
                        .mapToObj(batch::length)
                        .toList())
                .toList();
    }

    /** Returns all the outputs so far of a chain with no stages. */
    private List<double[]> finishedArrays() {
        for (Backlog.Entry entry = backlog.pollFinished(); entry != null; entry = backlog.pollFinished()) {
            if (entry instanceof PendingResult result) {
                backlog.release(result);
                outputs.add((double[])
                        ((Output.Arrays) result.results().get(0).result().output(0))
                                .arrays()
                                .get(0));
            }
        }
        return outputs;
    }

    private void requireUnlocked() {
        assertThat(Thread.holdsLock(batcher)).isFalse();
    }

    private final class RecordingChannel implements Engine.Channel {
        @Override
        public Result runInline(Batch batch) {
            throw new AssertionError("Nothing is to run inline");
        }

        @Override
        public void submit(Batch batch, Consumer<Outcome> done) {
            requireUnlocked();
            submitted.add(batch);
            unfinished.add(() -> done.accept(new Outcome(batch, new Result.Outputs(List.of()), null)));
        }

        @Override
        public void close() {}
    }
}
