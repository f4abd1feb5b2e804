package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.testing.SharedSchedulers;
import io.gpuflux.testing.Target;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** gpuflux leaves the process that hosts it as it found it. */
@EnabledOnOs(OS.LINUX)
class HostTest {
    @TempDir
    Path folder;

    @BeforeEach
    void requireOpenCl() {
        SharedSchedulers.requireOpenCl();
    }

    @Test
    void aRuntimeStartsAndCompilesBesideThreadsThatThrow() throws Exception {
        Map<String, String> compiling = Map.of("POCL_KERNEL_CACHE", "0");

        assertThat(Fork.start(folder, compiling, Tenant.class, "beside-throwing-threads", "OPENCL")
                        .output())
                .contains("total 1000, launched true");
    }

    @Test
    void theDefaultSchedulerStartsBesideThemAndBuildsNothingOnACpu() throws Exception {
        Map<String, String> compiling = Map.of("POCL_KERNEL_CACHE", "0");

        String output = Fork.start(folder, compiling, Tenant.class, "beside-throwing-threads", "AUTO")
                .output();

        assertThat(output).contains(hasOnlyCpus() ? "total 1000, launched false, built false" : "total 1000");
    }

    @Test
    void aClosedSchedulerLetsItsClassLoaderGo() throws Exception {
        assumeTrue(hasOnlyCpus(), "AUTO would put a GPU to use, and JOCL then keeps the loader that it came from");
        // A later Java holds the last record that it linked by soft references, which would take minutes to age.
        Map<String, String> environment = Runtime.version().feature() > 17
                ? Map.of("JAVA_TOOL_OPTIONS", "-XX:SoftRefLRUPolicyMSPerMB=0")
                : Map.of();

        assertThat(Fork.start(folder, environment, Tenant.class, "redeploy", "AUTO")
                        .output())
                .contains("total 1000", "unloaded true");
    }

    @Test
    void soDoesOneThatRanKernelsIfTheLibrariesAreTheContainers() throws Exception {
        assertThat(Fork.start(folder, Map.of(), Tenant.class, "redeploy-on-shared-libraries", "OPENCL")
                        .output())
                .contains("total 1000, launched true", "unloaded true");
    }

    /** The scheduler's idle workers outlast the wait, so they must hold nothing of the class that started them. */
    @Test
    void aSchedulerThatStaysOpenLetsTheLoaderOfItsFirstUserGo() throws Exception {
        assertThat(Fork.start(folder, Map.of(), Tenant.class, "redeploy-on-shared-scheduler", "JVM")
                        .output())
                .contains("total 1000", "unloaded true");
    }

    private static boolean hasOnlyCpus() {
        return Target.CPU_SHAPE.scheduler().devices().stream().allMatch(device -> device.kind() == DeviceInfo.Kind.CPU);
    }
}
