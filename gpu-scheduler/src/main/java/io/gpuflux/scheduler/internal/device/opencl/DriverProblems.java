package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds what a driver lacks, since drivers themselves only list no device, or fail builds with an empty log. */
final class DriverProblems {
    private DriverProblems() {}

    /** Returns a sentence for each problem, with its remedy. The platforms must have been listed. */
    static List<String> find() {
        List<String> problems = new ArrayList<>();
        if (Platform.isLinux()) {
            ofNvidia().ifPresent(problems::add);
            ofPocl().ifPresent(problems::add);
        }
        return problems;
    }

    /** Returns the likely remedy when JOCL's or JNA's own native library does not load. */
    static String ofUnpacking() {
        Path folder = Path.of(System.getProperty("java.io.tmpdir"));
        return "JOCL's native code is unpacked into " + folder
                + (isWritable(folder) ? ", which must not be mounted noexec" : ", which is not writable")
                + ". Set -Djava.io.tmpdir, and for JNA's -Djna.tmpdir, to a folder where files can be written and run.";
    }

    private static Optional<String> ofNvidia() {
        if (!Posix.isLoaded(VendorDrivers.NVIDIA)) {
            return Optional.of("There is an NVIDIA GPU, but not its OpenCL driver (" + VendorDrivers.NVIDIA
                            + "). Install that, or give the container NVIDIA_DRIVER_CAPABILITIES=compute,utility.")
                    .filter(problem -> !VendorDrivers.areChosen() && Files.exists(Path.of("/dev/nvidiactl")));
        }
        List<String> missing = VendorDrivers.NVIDIA_COMPILER.stream()
                .filter(library -> !Posix.load(library))
                .toList();
        return Optional.of(
                        "NVIDIA's driver cannot build kernels without its compiler's " + String.join(" and ", missing)
                                + ". Put the folder of the driver's libraries on LD_LIBRARY_PATH.")
                .filter(problem -> !missing.isEmpty());
    }

    private static Optional<String> ofPocl() {
        if (Posix.loadedLibraries("libpocl").isEmpty()) {
            return Optional.empty();
        }
        Path cache = folder("POCL_CACHE_DIR", "")
                .or(() -> folder("XDG_CACHE_HOME", "pocl/kcache"))
                .or(() -> folder("HOME", ".cache/pocl/kcache"))
                .orElse(Path.of("/tmp/pocl/kcache"));
        return Optional.of("PoCL cannot build kernels, because its cache " + cache
                        + " is not writable. Set POCL_CACHE_DIR to a folder that is.")
                .filter(problem -> !isWritable(cache));
    }

    private static Optional<Path> folder(String variable, String within) {
        return Optional.ofNullable(System.getenv(variable))
                .filter(value -> !value.isEmpty())
                .map(value -> Path.of(value, within));
    }

    /** Tries, since permissions say nothing of a full disk. A folder that is not there yet would be made in its parent. */
    private static boolean isWritable(Path folder) {
        Path parent = folder.toAbsolutePath().getParent();
        if (!Files.exists(folder) && parent != null) {
            return isWritable(parent);
        }
        try {
            Files.delete(Files.createTempFile(folder, "gpuflux", null));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
