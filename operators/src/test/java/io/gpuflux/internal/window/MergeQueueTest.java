package io.gpuflux.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.internal.aggregate.Results;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergeQueueTest implements MergeQueue.Owner<String> {
    private final MergeQueue<String> queue = new MergeQueue<>(this);
    private int merges;
    private int held;

    @Override
    public String apply(String earlier, String later) {
        merges++;
        return earlier + later;
    }

    @Override
    public void replaced(String dropped, String taken) {
        held += (taken == null ? 0 : 1) - (dropped == null ? 0 : 1);
    }

    @Test
    void theTotalIsAllTheValuesInOrder() {
        Random random = new Random(1);
        Queue<String> expected = new ArrayDeque<>();
        for (int i = 0; i < 5000; i++) {
            boolean growing = i / 200 % 2 == 0;
            if (expected.isEmpty() || random.nextInt(10) < (growing ? 7 : 2)) {
                expected.add(i + ",");
                queue.add(i, i + ",");
            } else {
                expected.remove();
                queue.removeOldest();
            }
            if (expected.isEmpty()) {
                assertThat(queue.isEmpty()).isTrue();
                assertThat(held).isZero();
            } else if (random.nextInt(3) > 0) {
                assertThat(queue.oldestRank() + ",").isEqualTo(expected.peek());
                assertThat(Results.of(queue::stepToTotal)).isEqualTo(String.join("", expected));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 36, 360, 3600})
    void aSlideCostsFourMergesAndFewOfThemAreKept(int steps) {
        int slides = 3 * steps;
        int mostHeld = 0;
        for (int i = 0; i < slides; i++) {
            queue.add(i, "x");
            assertThat(Results.of(queue::stepToTotal).length()).isEqualTo(Math.min(i + 1, steps));
            mostHeld = Math.max(mostHeld, held);
            if (i + 1 >= steps) {
                queue.removeOldest();
            }
        }
        assertThat(merges).isLessThanOrEqualTo(4 * slides);
        assertThat(mostHeld).isLessThanOrEqualTo(steps + 2 * (int) Math.sqrt(steps) + 4);
    }
}
