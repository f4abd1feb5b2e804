package io.gpuflux.scheduler.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.dispatch.FakeDevice;
import io.gpuflux.scheduler.internal.dispatch.LogCapture;
import io.gpuflux.scheduler.internal.dispatch.Rig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GpuSchedulerMetricsTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @AutoClose
    private final LogCapture log = new LogCapture();

    @Test
    void reportsEachDeviceApart() {
        FakeDevice failing = new FakeDevice(0, Kind.GPU);
        failing.failRuns(run -> true);
        try (Rig rig = new Rig(Backend.GPU, failing, new FakeDevice(1, Kind.GPU))) {
            new GpuSchedulerMetrics(rig.scheduler, Tags.of("pool", "a")).bindTo(registry);
            rig.open().expectDoubled(1);

            assertThat(List.of(count("batches", "0"), count("batches", "1"), count("batches", "jvm")))
                    .containsExactly(0.0, 1.0, 0.0);
            assertThat(count("kernel.launches", "1")).isEqualTo(1);
            assertThat(List.of(count("failures", "0"), count("retries", "0"), count("fallbacks", "0")))
                    .containsExactly(3.0, 3.0, 1.0);
            assertThat(count("set.asides", "0")).isEqualTo(1);
            assertThat(registry.get("gpuflux.queue.depth")
                            .tag("device.name", "fake-1")
                            .gauge()
                            .value())
                    .isZero();
            assertThat(registry.get("gpuflux.transferred").functionCounters()).hasSize(4);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplacementsMetersWorkAndAClosedSchedulerLeavesNone(boolean boundBeforeTheOldOneCloses) {
        registry.config().commonTags("region", "north");
        try (Rig replacement = new Rig(Backend.JVM)) {
            GpuSchedulerMetrics metrics = new GpuSchedulerMetrics(replacement.scheduler, Tags.of("pool", "a"));
            try (Rig old = new Rig(Backend.JVM)) {
                new GpuSchedulerMetrics(old.scheduler, Tags.of("pool", "a")).bindTo(registry);
                old.open().expectDoubled(1);
                if (boundBeforeTheOldOneCloses) {
                    metrics.bindTo(registry);
                }
            }
            if (!boundBeforeTheOldOneCloses) {
                assertThat(registry.getMeters()).isEmpty();
                metrics.bindTo(registry);
            }
            replacement.open().expectDoubled(1);
            replacement.open().expectDoubled(2);

            assertThat(count("batches", "jvm")).isEqualTo(2);
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    private double count(String name, String device) {
        return registry.get("gpuflux." + name)
                .tags("device", device, "pool", "a")
                .functionCounter()
                .count();
    }
}
