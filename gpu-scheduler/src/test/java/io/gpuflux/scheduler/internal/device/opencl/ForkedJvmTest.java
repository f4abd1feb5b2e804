package io.gpuflux.scheduler.internal.device.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.device.runtime.DiskCache;
import io.gpuflux.scheduler.internal.device.runtime.DiskCacheTest;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a process of its own can show. PoCL's own cache is off, since it would hide compilations and faults. */
@EnabledOnOs(OS.LINUX)
class ForkedJvmTest {
    private static final Path OCLGRIND = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    private record Fork(Process process, Path home) {
        String output() throws IOException, InterruptedException {
            boolean ended = process.waitFor(4, TimeUnit.MINUTES);
            String output = Files.readString(home.resolve("output"));
            assertThat(ended).as(output).isTrue();
            assertThat(process.exitValue()).as(output).isZero();
            assertThat(home).isDirectoryNotContaining("glob:**/hs_err*");
            assertThat(home.resolve("tmp")).isEmptyDirectory();
            return output;
        }
    }

    @AfterEach
    void endForks() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void theHostKeepsItsSignalHandlersWhileBusyThreadsAllocateAndDivide() throws Exception {
        Rig.device();

        assertThat(fork(Map.of(), "signals").output())
                .contains("handlers kept true", "own handler ran true", "division throws true");
    }

    @Test
    void aProfilerThatAttachesDuringABuildKeepsItsHandlerAndTheFilterBindsOneThread() throws Exception {
        assertThat(fork(Map.of(), "profiler").output())
                .contains("handler is kept true", "a filtered thread sets one false", "any other does true");
    }

    @Test
    void withNoLoaderTheReasonIsTheSameTheSecondTimeAndNothingElseIsPrinted() throws Exception {
        Files.createFile(folder.resolve("libOpenCL.so"));
        Files.createFile(folder.resolve("libOpenCL.so.1"));

        assertThat(fork(Map.of("LD_LIBRARY_PATH", folder.toString()), "discover")
                        .output())
                .isEqualTo(
                        ("No OpenCL loader (libOpenCL.so) is installed. Install the package ocl-icd-libopencl1, or ocl-icd;"
                                                + " in a container, in the image.\n")
                                        .repeat(2)
                                + "litter []\n");
    }

    @Test
    void withNoPlatformDiscoverySaysSo() throws Exception {
        Rig.device();

        assertThat(fork(Map.of("OCL_ICD_VENDORS", folder.toString()), "discover")
                        .output())
                .contains("devices=[]", "lists no platform", "litter []");
    }

    @Test
    void eightProcessesShareOneCacheFolderAndTheNextCompilesNothing() throws Exception {
        Rig.device();
        Path cache = folder.resolve("kernels");
        Map<String, String> sharedPoclCache = Map.of(
                "POCL_KERNEL_CACHE",
                "1",
                "POCL_CACHE_DIR",
                folder.resolve("pocl").toString());
        List<Fork> forks = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            forks.add(fork(sharedPoclCache, "job", cache.toString()));
        }
        for (Fork fork : forks) {
            assertThat(fork.output()).containsPattern("compiled 1, loaded 0|compiled 0, loaded 1");
        }

        assertThat(DiskCacheTest.files(cache)).hasSize(1);
        assertThat(fork(Map.of(), "job", cache.toString()).output()).contains("compiled 0, loaded 1");
    }

    @Test
    void truncatedAndAlteredCacheFilesAreMissesAndAreReplaced() throws Exception {
        Path cache = folder.resolve("kernels");
        try (Rig rig = new Rig(Rig.device(), new MemoryBudget(1 << 20), new DiskCache(cache, OpenCl::userId))) {
            rig.job(Rig.SOURCE);
        }
        Path entry = DiskCacheTest.files(cache).get(0);
        byte[] intact = Files.readAllBytes(entry);
        byte[] altered = intact.clone();
        Arrays.fill(altered, 100, 200, (byte) -1);

        for (byte[] damaged : List.of(Arrays.copyOf(intact, intact.length / 2), altered)) {
            Files.write(entry, damaged);
            assertThat(fork(Map.of(), "job", cache.toString()).output()).contains("compiled 1, loaded 0");
        }
        assertThat(fork(Map.of(), "job", cache.toString()).output()).contains("compiled 0, loaded 1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theJvmExitsCleanlyInTheMiddleOfBuildsAndKernels(boolean abruptly) throws Exception {
        Rig.device();

        assertThat(fork(Map.of(), "exit", String.valueOf(abruptly)).output()).endsWith("leaving\n");
    }

    @Test
    void exitWaitsForACallIntoTheCompiler() throws Exception {
        assertThat(fork(Map.of(), "guard").output()).contains("the call ended");
    }

    @Test
    void theApplicationsShutdownHookCanStillBuildAndRun() throws Exception {
        Rig.device();

        assertThat(fork(Map.of(), "drain").output()).contains("drained");
    }

    @Test
    void oclgrindFindsNoFaultInARun() throws Exception {
        Rig.require(Files.exists(OCLGRIND), "Oclgrind is not installed");
        Path log = folder.resolve("oclgrind.log");
        Map<String, String> checks = Map.of(
                "OCL_ICD_VENDORS",
                OCLGRIND.toString(),
                "OCLGRIND_CHECK_API",
                "1",
                "OCLGRIND_DATA_RACES",
                "1",
                "OCLGRIND_LOG",
                log.toString());

        assertThat(fork(checks, "job", folder.resolve("kernels").toString()).output())
                .contains("compiled 1")
                .doesNotContain("Oclgrind");
        assertThat(log).isEmptyFile();
    }

    private Fork fork(Map<String, String> environment, String... arguments) throws IOException {
        Path home = Files.createDirectory(folder.resolve("fork" + started.size()));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + Files.createDirectory(home.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path"),
                ForkedHost.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("output").toFile());
        builder.environment().put("POCL_KERNEL_CACHE", "0");
        builder.environment().put("POCL_CACHE_DIR", home.resolve("pocl").toString());
        builder.environment().putAll(environment);
        Process process = builder.start();
        started.add(process);
        return new Fork(process, home);
    }
}
