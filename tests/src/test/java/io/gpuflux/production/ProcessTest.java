package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.testing.SharedSchedulers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What only a whole process shows, through the public API. */
@EnabledOnOs(OS.LINUX)
class ProcessTest {
    @TempDir
    Path folder;

    @Test
    void blockHoundFindsNothingColdOrWarm() throws Exception {
        SharedSchedulers.requireOpenCl();
        String[] output = Fork.start(folder, Map.of(), NonBlockingApplication.class, "AUTO", "OPENCL", "JVM")
                .output()
                .split("The control:");
        assertThat(output[0])
                .doesNotContain("BLOCKED")
                .contains("AUTO used a device true", "OPENCL used a device true", "JVM used a device false");
        assertThat(output[1]).contains("BLOCKED");
    }

    @Test
    void eightProcessesFillTheUsersCacheAndTheNextCompilesNothing() throws Exception {
        SharedSchedulers.requireOpenCl();
        Map<String, String> openCl = Map.of("GPUFLUX_BACKEND", "opencl");
        List<Fork> forks = new ArrayList<>();
        try {
            for (int i = 0; i < 8; i++) {
                forks.add(Fork.start(folder, openCl, Application.class, "once"));
            }
            for (Fork fork : forks) {
                assertThat(fork.output()).contains("sum 256.0", "launched 1");
            }
        } finally {
            forks.forEach(fork -> fork.process().destroyForcibly());
        }
        assertThat(run(openCl, "once")).contains("sum 256.0", "compiled 0, loaded 1, launched 1", "native code true");
        assertThat(Files.getPosixFilePermissions(folder.resolve("gpuflux/kernels")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void overlappingBatchesOfGrowingSizeDoNotAbortPocl() throws Exception {
        SharedSchedulers.requireOpenCl();
        // A runtime that needs staging memory takes the last arrays in two batches.
        assertThat(run(Map.of("GPUFLUX_BACKEND", "opencl"), "growing-batches")).containsPattern("launched 1\\d\\d");
    }

    @Test
    void theJvmBackEndLoadsNoNativeCode() throws Exception {
        assertThat(run(Map.of("GPUFLUX_BACKEND", "jvm"), "once"))
                .contains("sum 256.0", "launched 0", "native code false");
    }

    /** A fork has no C2 unless it is told otherwise, and only {@code _JAVA_OPTIONS} overrides its command line. */
    @Test
    void explainSaysWhichLoopsThisJvmHasAndWhichFlagGivesFasterOnes() throws Exception {
        String withC2 = "-XX:TieredStopAtLevel=4";
        String vectorApi = "--add-modules=jdk.incubator.vector";

        assertThat(run(Map.of("JDK_JAVA_OPTIONS", vectorApi), "explain"))
                .contains("scalar loops, since the C2 compiler is off; start Java without -XX:TieredStopAtLevel");
        assertThat(run(Map.of("_JAVA_OPTIONS", withC2), "explain"))
                .contains("small loops that the JIT vectorises", "start Java with --add-modules jdk.incubator.vector");
        assertThat(run(Map.of("_JAVA_OPTIONS", withC2, "JDK_JAVA_OPTIONS", vectorApi), "explain"))
                .contains("Vector API loops, since jdk.incubator.vector is present");
    }

    @Test
    void withNoLoaderAutoRunsOnTheJvmAndSaysWhyEachTime() throws Exception {
        Files.createFile(folder.resolve("libOpenCL.so"));
        Files.createFile(folder.resolve("libOpenCL.so.1"));
        assertSaysWhy(
                Map.of("LD_LIBRARY_PATH", folder.toString()),
                "No OpenCL loader (libOpenCL.so) is installed. Install the package ocl-icd-libopencl1, or ocl-icd;"
                        + " in a container, in the image.");
    }

    @Test
    void withNoPlatformAutoRunsOnTheJvmAndSaysWhyEachTime() throws Exception {
        SharedSchedulers.requireOpenCl();
        assertSaysWhy(
                Map.of("OCL_ICD_VENDORS", folder.toString()), "The OpenCL loader is installed, but lists no platform.");
    }

    @Test
    void aColdPipelineStartsOnTheJvmAndAForgottenSchedulerLetsTheProcessExit() throws Exception {
        SharedSchedulers.requireOpenCl();
        // With libjsig, the default scheduler builds on a CPU runtime too.
        Path libjsig = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
        assertThat(run(Map.of("LD_PRELOAD", libjsig.toString()), "cold-and-forgotten"))
                .contains("first batch on the JVM true", "a later one on the device", "division throws");
    }

    private void assertSaysWhy(Map<String, String> environment, String reason) throws Exception {
        String ran = "sum 256.0 in 1 JVM batch, because [" + reason + "]";
        String logged = "gpuflux runs on the JVM. " + reason;
        assertThat(run(environment, "without-opencl"))
                .containsSubsequence(logged, ran, logged, ran, "refused: Backend.OPENCL has no device", reason)
                .doesNotContain("Could not load");
    }

    private String run(Map<String, String> environment, String scenario) throws Exception {
        return Fork.start(folder, environment, Application.class, scenario).output();
    }
}
