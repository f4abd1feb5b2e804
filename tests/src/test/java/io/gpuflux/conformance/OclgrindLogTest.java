package io.gpuflux.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRun;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Requirements;
import io.gpuflux.testing.Invariants;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** A clean log means something only if a race would have shown in it. */
@Tag("oclgrind")
@EnabledIfEnvironmentVariable(named = "OCLGRIND_LOG", matches = ".+")
class OclgrindLogTest {
    private static final String RACY = "kernel void racy(global int *out) { out[0] = get_global_id(0); }";

    @Test
    void aRaceFailsTheInvariants() throws IOException {
        assertThat(Invariants.oclgrindReport())
                .as("what the new context would erase")
                .isEmpty();
        Invariants invariants = new Invariants();
        invariants.begin();
        Driver driver = OpenCl.load();
        FoundDevice device = Discovery.find(driver).devices().get(0);
        try (DeviceRuntime context = new DeviceRuntime(driver, device, new MemoryBudget(1 << 24), null, new Meters());
                CommandQueue queue = context.openQueue();
                DeviceRun run = queue.begin(
                        new Requirements(RACY, Integer.BYTES, Integer.BYTES, Map.of(), List.of(), () -> {}))) {
            run.launch("racy", 1, 2, run.outputBuffer());
            run.download(0, Integer.BYTES);

            assertThatThrownBy(() -> invariants.end(false))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining("data race");
        } finally {
            Files.writeString(Path.of(System.getenv("OCLGRIND_LOG")), "");
        }
    }
}
