package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Platform;
import java.io.File;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Shows the loader the GPU drivers that are on the machine but have no vendor file, as is usual in a container. Nothing
 * in the system changes: the loader reads a temporary folder, once. Its caller lets one thread in at a time.
 */
final class VendorDrivers {
    static final String NVIDIA = "libnvidia-opencl.so.1";

    /** NVIDIA's driver opens these by name when it builds. */
    static final List<String> NVIDIA_COMPILER = List.of("libnvidia-nvvm.so.4", "libnvidia-ptxjitcompiler.so.1");

    private static final System.Logger LOG = System.getLogger(VendorDrivers.class.getName());
    private static final String AMD = "libamdocl64.so";
    private static final String VARIABLE = "OCL_ICD_VENDORS";

    /** Where drivers are mounted or installed without the dynamic linker's knowledge. */
    private static final List<Path> USUAL_FOLDERS = Stream.of(
                    "/usr/local/nvidia/lib64",
                    "/usr/lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu",
                    "/usr/lib64",
                    "/opt/rocm/lib",
                    "/opt/rocm/opencl/lib")
            .map(Path::of)
            .toList();

    private final Path vendors;
    private final List<Path> folders;
    private boolean done;

    VendorDrivers() {
        this(Path.of("/etc/OpenCL/vendors"), USUAL_FOLDERS);
    }

    VendorDrivers(Path vendors, List<Path> folders) {
        this.vendors = vendors;
        this.folders = folders;
    }

    /** Whether the user has told the loader where to look, and so chosen the drivers. */
    static boolean areChosen() {
        return Stream.of(VARIABLE, "OPENCL_VENDOR_PATH")
                .map(System::getenv)
                .anyMatch(value -> value != null && !value.isEmpty());
    }

    /** Makes a call to the loader. The first reads the vendor files, and finds the missing ones among them. */
    boolean whileRegistered(BooleanSupplier call) {
        if (done || !Platform.isLinux()) {
            return call.getAsBoolean();
        }
        done = true;
        Optional<Path> folder = areChosen() ? Optional.empty() : write();
        folder.ifPresent(written -> Posix.set(VARIABLE, written + "/"));
        try {
            return call.getAsBoolean();
        } finally {
            folder.ifPresent(written -> {
                Posix.unset(VARIABLE);
                delete(written);
            });
            if (Posix.isLoaded(NVIDIA)) {
                // A library that is loaded is found by its name from then on, wherever it lies.
                NVIDIA_COMPILER.forEach(this::load);
                load("libnvidia-nvvm70.so.4");
            }
        }
    }

    /** Returns a folder with the system's vendor files and the missing ones; nothing if none is missing. */
    private Optional<Path> write() {
        Path folder = null;
        try {
            List<String> libraries = new ArrayList<>();
            for (File file : filesIn(vendors)) {
                if (file.getName().endsWith(".icd") && file.isFile() && file.canRead()) {
                    libraries.add(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1)
                            .strip());
                }
            }
            int registered = libraries.size();
            if (libraries.stream().noneMatch(library -> library.contains("libamdocl"))) {
                load(AMD).ifPresent(libraries::add);
            }
            // Loaded even if it has a vendor file, which may name it where the linker does not look.
            Optional<String> nvidia = loadNvidia();
            if (libraries.stream().noneMatch(library -> library.contains("libnvidia-opencl"))) {
                nvidia.ifPresent(libraries::add);
            }
            if (libraries.size() == registered) {
                return Optional.empty();
            }
            folder = Files.createTempDirectory("gpuflux-vendors");
            for (int i = 0; i < libraries.size(); i++) {
                Files.writeString(folder.resolve(i + ".icd"), libraries.get(i) + "\n", StandardCharsets.ISO_8859_1);
            }
            return Optional.of(folder);
        } catch (IOException e) {
            LOG.log(Level.WARNING, "Drivers that have no vendor file could not be registered", e);
            if (folder != null) {
                delete(folder);
            }
            return Optional.empty();
        }
    }

    private Optional<String> loadNvidia() {
        if (folders.stream().anyMatch(folder -> Files.exists(folder.resolve(NVIDIA)))) {
            load("libcuda.so.1");
        }
        return load(NVIDIA);
    }

    /** Loads a library from where the linker looks, or else from one of the folders, and returns the name that served. */
    private Optional<String> load(String library) {
        return Stream.concat(
                        Stream.of(library),
                        folders.stream().map(folder -> folder.resolve(library).toString()))
                .filter(Posix::load)
                .findFirst();
    }

    private static void delete(Path folder) {
        filesIn(folder).forEach(File::delete);
        folder.toFile().delete();
    }

    private static List<File> filesIn(Path folder) {
        File[] files = folder.toFile().listFiles();
        return files == null ? List.of() : Stream.of(files).sorted().toList();
    }
}
