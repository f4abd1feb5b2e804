package io.gpuflux.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;

/** The test plays upstream, the drain and the executor in turn, so that each interleaving is certain. */
class PrefetchTest implements Subscription {
    private final List<Long> requests = new ArrayList<>();
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private LongSupplier room = () -> Long.MAX_VALUE;
    private long nanosForAnElement;
    private long nanos;
    private final Prefetch prefetch = new Prefetch(this, () -> room.getAsLong(), 16, tasks::add, () -> nanos, () -> {});
    private long demand;
    private boolean synchronous;

    @Test
    void demandStartsAtOneAndGrowsToTheCap() {
        prefetch.onSubscribe();
        assertThat(requests).containsExactly(1L);

        long most = 0;
        for (int received = 1; received < 200; received++) {
            emit();
            assertThat(demand).isBetween(1L, received + 1L);
            most = Math.max(most, demand);
        }
        assertThat(most).isEqualTo(16);
        assertThat(requests).hasSizeLessThan(35);
    }

    @Test
    void aSourceThatRanOutOfRoomIsRestartedOnce() {
        prefetch.onSubscribe();
        room = () -> 0;
        emit();
        assertThat(prefetch.isPaused()).isTrue();

        room = () -> 1;
        prefetch.onRoom();
        prefetch.onRoom();
        assertThat(tasks).hasSize(1);
        tasks.remove().run();

        assertThat(demand).isOne();
    }

    @Test
    void roomThatIsFreedWhileItIsBeingReadIsNotMissed() {
        prefetch.onSubscribe();
        room = () -> {
            room = () -> 1;
            prefetch.onRoom();
            return 0;
        };
        emit();
        tasks.forEach(Runnable::run);

        assertThat(demand).isOne();
    }

    /** A task that was woken would be the one requesting during the burst, and upstream's thread then could not. */
    @Test
    void aSourceThatCannotWaitIsNotStarvedByResultsThatAreEmittedMeanwhile() {
        for (long plenty : new long[] {1, Long.MAX_VALUE}) {
            room = () -> {
                prefetch.onRoom();
                return plenty;
            };
            prefetch.onSubscribe();
            emit();
            prefetch.onRoom();

            assertThat(tasks).isEmpty();
            IntStream.range(0, 50).forEach(element -> emit());
        }
    }

    @Test
    void theExecutorsThreadIsGivenUpUnderAnEndlessSource() {
        room = () -> 0;
        prefetch.onSubscribe();
        room = () -> Long.MAX_VALUE;
        synchronous = true;
        prefetch.onRoom();

        tasks.remove().run();

        assertThat(requests).hasSize(32);
        assertThat(tasks).hasSize(1);
    }

    @Test
    void andSoonerIfItsElementsAreSlow() {
        room = () -> 0;
        prefetch.onSubscribe();
        room = () -> Long.MAX_VALUE;
        synchronous = true;
        nanosForAnElement = 1_000_000;
        prefetch.onRoom();

        tasks.remove().run();

        assertThat(requests).containsExactly(1L, 2L, 4L, 8L);
        assertThat(tasks).hasSize(1);
    }

    @Test
    void theBudgetHeedsALargeArrayAtOnceAndSoonForgetsIt() {
        PrefetchBudget budget = new PrefetchBudget(() -> 4000);
        assertThat(budget.room(new Batcher.Intake(1, 1000), 0, 1)).isEqualTo(3);

        List<Long> rooms = IntStream.rangeClosed(1, 8)
                .mapToObj(
                        small -> budget.room(new Batcher.Intake(1 + small, 1000 + 10L * small), 1000 + 10L * small, 0))
                .toList();

        assertThat(rooms).startsWith(8L, 16L).endsWith(400L, 400L);
    }

    @Test
    void twoElementsMayBeUnderWayHoweverLarge() {
        PrefetchBudget budget = new PrefetchBudget(() -> 100);

        assertThat(budget.room(new Batcher.Intake(1, 1000), 0, 1)).isOne();
        assertThat(budget.room(new Batcher.Intake(2, 2000), 0, 2)).isZero();
    }

    @Override
    public void request(long n) {
        requests.add(n);
        demand += n;
        while (synchronous && demand > 0) {
            emit();
        }
    }

    @Override
    public void cancel() {}

    private void emit() {
        assertThat(demand--).as("the demand that an element finds").isPositive();
        nanos += nanosForAnElement;
        prefetch.onElement();
    }
}
