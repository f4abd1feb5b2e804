package io.gpuflux.internal.stream;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.histogram.Window;
import io.gpuflux.internal.window.WindowRule;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WindowClockTest {
    @Test
    void ticksGoOnForAsLongAsASlidingWindowHoldsAnElement() {
        WindowClock clock = new WindowClock(((WindowRule) Window.time(ofMillis(30), ofMillis(10))).trigger());
        clock.arrive(14);

        List<Long> ticks = new ArrayList<>();
        for (long due = clock.nextTick(); due != WindowClock.NEVER; due = clock.nextTick()) {
            assertThat(clock.wake(due - 1, false)).isFalse();
            assertThat(clock.wake(due, false)).isTrue();
            ticks.add(due);
        }

        assertThat(ticks).containsExactly(20L, 30L, 40L);
    }

    @Test
    void anElementThatOvertakesTheTimerBringsTheTickItself() {
        WindowClock clock = new WindowClock(((WindowRule) Window.time(ofMillis(10), ofMillis(10))).trigger());

        assertThat(clock.arrive(9)).isFalse();
        assertThat(clock.arrive(10)).isTrue();
        assertThat(clock.wake(11, false)).isFalse();
    }

    @Test
    void aClockThatIsSetBackStandsStill() {
        WindowClock clock = new WindowClock(((WindowRule) Window.time(ofMillis(10), ofMillis(10))).trigger());
        clock.arrive(25);

        assertThat(clock.arrive(3)).isFalse();
        assertThat(clock.now()).isEqualTo(25);
    }

    @Test
    void aSourceIsIdleOnlyWhileItIsAskedForMore() {
        WindowClock clock = new WindowClock(new Trigger.Idle(100));
        clock.arrive(0);

        assertThat(clock.wake(100, true)).isFalse();
        assertThat(clock.nextTick()).isEqualTo(200);
        assertThat(clock.wake(200, false)).isTrue();
        assertThat(clock.nextTick()).isEqualTo(WindowClock.NEVER);
    }

    @Test
    void smallCountWindowsCutNoBatchButAreFollowed() {
        WindowClock clock = new WindowClock(new Trigger.Count(10));

        assertThat(clock.samplesUntilCut()).isEqualTo(WindowClock.NEVER);
        assertThat(List.of(clock.pass(10), clock.pass(4), clock.pass(7), clock.pass(9)))
                .containsExactly(true, true, false, true);
    }
}
