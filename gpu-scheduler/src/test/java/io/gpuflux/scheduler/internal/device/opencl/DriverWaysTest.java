package io.gpuflux.scheduler.internal.device.opencl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.internal.device.runtime.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What GPUs' drivers and containers do, acted by stand-ins in a process of its own. Oclgrind plays NVIDIA's driver. */
@EnabledOnOs(OS.LINUX)
class DriverWaysTest {
    private static final Path OCLGRIND = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    private static final String NO_PROGRAM = "this does not compile";

    @TempDir
    Path folder;

    private Path libraries;
    private Path temp;

    @BeforeEach
    void makeFolders() throws IOException {
        Rig.device();
        libraries = Files.createDirectory(folder.resolve("libraries"));
        temp = Files.createDirectory(folder.resolve("tmp"));
    }

    @Test
    void noCallStopsTheCollectorOrOffendsAStrictDriver() throws Exception {
        Rig.require(Files.isExecutable(Path.of("/usr/bin/gcc")), "gcc is not installed");
        try (InputStream source = getClass().getResourceAsStream("strict-loader.c")) {
            Files.copy(source, folder.resolve("loader.c"));
        }
        String real = "-DREAL_LOADER=\"" + Posix.loadedLibraries("libOpenCL").get(0) + "\"";
        run(Map.of(), List.of("gcc", "-shared", "-fPIC", real, "-o", "libraries/libOpenCL.so.1", "loader.c", "-ldl"));
        Files.createSymbolicLink(libraries.resolve("libOpenCL.so"), Path.of("libOpenCL.so.1"));

        assertThat(host(Map.of("LD_LIBRARY_PATH", libraryPath()), "strict"))
                .contains("overlaps 0", "out of memory true", "stopped the collector []")
                .contains("clEnqueueFillBuffer", "clSetKernelArg", "clEnqueueReadBuffer", "clCreateProgramWithBinary");
    }

    @Test
    void aDriverWithNoVendorFileIsFoundAndItsMissingCompilerIsNamed() throws Exception {
        mountNvidiasDriver();
        assumeTrue(!Posix.load("libnvidia-nvvm.so.4"), "NVIDIA's real compiler is installed");

        String output = host(Map.of("LD_LIBRARY_PATH", libraryPath(), "OCL_ICD_VENDORS", ""), "build", NO_PROGRAM);

        assertThat(output).contains("found Oclgrind", "variable set false");
        assertThat(output.lines().filter(line -> line.matches("(skipped|error): .*")))
                .hasSize(2)
                .allMatch(line -> line.contains("libnvidia-nvvm.so.4") && line.contains("LD_LIBRARY_PATH"));
        assertThat(temp).isEmptyDirectory();
    }

    @Test
    void aDriverOffTheLibraryPathIsFoundOnceBesideTheRegisteredOnes() throws Exception {
        assumeTrue(!Posix.load(VendorDrivers.NVIDIA), "NVIDIA's real driver is installed");
        mountNvidiasDriver();
        Path vendors = Files.createDirectory(folder.resolve("vendors"));
        Files.writeString(vendors.resolve("pocl.icd"), "libpocl.so.2\n");
        assumeTrue(Files.exists(Path.of("/etc/OpenCL/vendors/pocl.icd")), "PoCL is not installed");

        assertThat(host(Map.of("OCL_ICD_VENDORS", ""), "mounted", vendors.toString(), libraries.toString()))
                .containsOnlyOnce("Oclgrind")
                .containsOnlyOnce("Portable Computing Language");
    }

    @Test
    void theUsersOwnChoiceOfDriversStands() throws Exception {
        mountNvidiasDriver();

        assertThat(host(Map.of("LD_LIBRARY_PATH", libraryPath(), "OCL_ICD_VENDORS", temp.toString()), "build", ""))
                .contains("lists no platform")
                .doesNotContain("NVIDIA");
    }

    @Test
    void aCacheThatPoclCannotWriteIsNamed() throws Exception {
        assumeTrue(Rig.device().info().driver().startsWith("Portable"), "The device is not PoCL's");

        // If PoCL cannot make the folder it lists no device, and if it cannot write there every build fails.
        assertThat(host(Map.of("POCL_CACHE_DIR", "/dev/null/cache"), "build", Rig.SOURCE))
                .containsPattern("skipped: .*/dev/null/cache is not writable. Set POCL_CACHE_DIR");
        assertThat(host(Map.of("POCL_CACHE_DIR", "/proc"), "build", Rig.SOURCE))
                .containsPattern("error: .*/proc is not writable. Set POCL_CACHE_DIR");
    }

    @Test
    void aTempFolderThatCannotBeWrittenIsNamed() throws Exception {
        temp = Path.of("/proc");

        assertThat(host(Map.of(), "build", ""))
                .contains("/proc, which is not writable. Set -Djava.io.tmpdir", "-Djna.tmpdir");
    }

    @Test
    void aTrimmedRuntimeWithNoAwtFindsItsDevices() throws Exception {
        Map<String, String> trimmed = Map.of("JDK_JAVA_OPTIONS", "--limit-modules java.base,java.logging");

        assertThat(host(trimmed, "build", NO_PROGRAM)).contains("found ");
    }

    private void mountNvidiasDriver() throws IOException {
        Rig.require(Files.exists(OCLGRIND), "Oclgrind is not installed");
        Files.copy(OCLGRIND, libraries.resolve(VendorDrivers.NVIDIA));
    }

    private String libraryPath() {
        String inherited = System.getenv("LD_LIBRARY_PATH");
        return libraries + (inherited == null ? "" : ":" + inherited);
    }

    private String host(Map<String, String> environment, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                DriverHost.class.getName()));
        command.addAll(List.of(arguments));
        return run(environment, command);
    }

    /** A variable that is given as empty is unset. */
    private String run(Map<String, String> environment, List<String> command) throws Exception {
        Path output = folder.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        environment.forEach(
                (name, value) -> builder.environment().compute(name, (key, old) -> value.isEmpty() ? null : value));
        Process process = builder.start();
        try {
            boolean ended = process.waitFor(2, TimeUnit.MINUTES);
            assertThat(ended && process.exitValue() == 0)
                    .as(Files.readString(output))
                    .isTrue();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
