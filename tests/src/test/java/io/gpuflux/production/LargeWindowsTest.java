package io.gpuflux.production;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.SampleOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.Target;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Windows with very many series neither fill the heap nor hold one of Reactor's threads. */
class LargeWindowsTest {
    private static final int KEYS = 600;

    @Test
    void byDefaultTheOpenWindowsEndTheStreamBeforeTheyFillTheHeap(@TempDir Path folder) throws Exception {
        assertThat(Fork.start(folder, Map.of("_JAVA_OPTIONS", "-Xmx48m"), EndlessLateness.class)
                        .output())
                .contains("IllegalStateException", "half of the heap", "maxSeries")
                .doesNotContain("OutOfMemoryError");
    }

    @Test
    void closingAndMergingGiveWayBetweenKeys() {
        SampleOperators gpu = Target.JVM.operators().samples();
        Bins bins = Bins.even(0, 1, 1);
        verifyGivesWay(gpu.histogram(bins, Window.eventTime(ofSeconds(2), ofSeconds(1))));
        verifyGivesWay(gpu.histogram(bins, Window.count(KEYS).cumulative()));
        verifyGivesWay(gpu.partialHistograms(bins, ofSeconds(1), Window.count(KEYS)));
    }

    /** A slow machine only makes turns end sooner, so this does not depend on timing. */
    private static void verifyGivesWay(Function<Flux<Samples<SlowKey>>, ? extends Flux<?>> operator) {
        ThreadLocal<int[]> hashesInThisTask = ThreadLocal.withInitial(() -> new int[1]);
        AtomicInteger most = new AtomicInteger();
        SlowKey[] keys = new SlowKey[KEYS];
        Arrays.setAll(
                keys,
                i -> new SlowKey(
                        i, () -> most.accumulateAndGet(++hashesInThisTask.get()[0], Math::max)));
        long[] times = new long[KEYS];
        Schedulers.onScheduleHook("turns", task -> () -> {
            hashesInThisTask.remove();
            task.run();
        });
        try {
            assertThat(operator.apply(Flux.just(Samples.of(keys, times, new double[KEYS])))
                            .count()
                            .block(ofSeconds(60)))
                    .isPositive();
        } finally {
            Schedulers.resetOnScheduleHook("turns");
        }
        assertThat(most.get()).isBetween(1, KEYS / 2);
    }

    /** Stands in for many keys: once counted, it takes a tenth of a millisecond to look up. */
    private static final class SlowKey {
        private final int number;
        private final Runnable onSlowHash;
        private final AtomicInteger hashes = new AtomicInteger();

        SlowKey(int number, Runnable onSlowHash) {
            this.number = number;
            this.onSlowHash = onSlowHash;
        }

        @Override
        public int hashCode() {
            if (Schedulers.isInNonBlockingThread() && hashes.incrementAndGet() > 2) {
                onSlowHash.run();
                LockSupport.parkNanos(100_000);
            }
            return number;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof SlowKey key && key.number == number;
        }
    }

    /** Every window stays open, with a thousand keys. */
    static final class EndlessLateness {
        public static void main(String[] arguments) {
            try (GpuScheduler scheduler =
                    GpuScheduler.builder().backend(Backend.JVM).build()) {
                SampleOperators gpu = GpuOperators.on(scheduler).samples();
                Flux.range(0, Integer.MAX_VALUE)
                        .transform(gpu.pack(i -> i % 1000, i -> i, i -> 5.0))
                        .transform(gpu.histogram(
                                Bins.exponential(),
                                Window.eventTime(ofSeconds(1)).lateness(ofHours(1000))))
                        .doOnError(System.out::println)
                        .onErrorComplete()
                        .blockLast(ofSeconds(100));
            }
        }
    }
}
