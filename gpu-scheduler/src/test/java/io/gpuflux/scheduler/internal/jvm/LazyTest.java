package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LazyTest {
    private final List<Runnable> tasks = new ArrayList<>();

    @Test
    void theValueIsMadeOnceInTheBackground() {
        Lazy<String> lazy = new Lazy<>(() -> "made");

        assertThat(lazy.getSoon(tasks::add)).isNull();
        assertThat(lazy.getSoon(tasks::add)).isNull();
        assertThat(tasks).hasSize(1);
        tasks.get(0).run();
        assertThat(lazy.getSoon(tasks::add)).isEqualTo("made");
    }

    @Test
    void aThreadThatCannotStartFailsNoCaller() {
        Lazy<String> lazy = new Lazy<>(() -> "made");

        assertThat(lazy.getSoon(task -> {
                    throw new OutOfMemoryError("unable to create native thread");
                }))
                .isNull();
    }

    @Test
    void aFailureInTheBackgroundReachesNoUncaughtExceptionHandlerAndIsNotRepeated() {
        AtomicInteger tries = new AtomicInteger();
        Lazy<String> lazy = new Lazy<>(() -> {
            tries.incrementAndGet();
            throw new OutOfMemoryError("Metaspace");
        });

        lazy.getSoon(tasks::add);
        tasks.get(0).run();

        assertThat(lazy.getSoon(Runnable::run)).isNull();
        assertThat(tries).hasValue(1);
    }
}
