package io.gpuflux.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the command lines of the JVMs that are measured.
 *
 * @param flags for every JVM; they come last, and so win
 * @param classPath where the library's classes are looked for first
 * @param reports the folder whose log gets the JVMs' standard error
 */
record Launcher(List<String> flags, String classPath, Path reports) {
    static final String LOG = "bench.log";

    /** Puts another build of the library, a compiled checkout or a class path, ahead of this one. */
    Launcher with(String build) {
        List<Path> modules = Stream.of("gpu-scheduler", "operators")
                .map(module -> Path.of(build, module, "target", "classes"))
                .toList();
        String first = modules.stream().allMatch(Files::isDirectory)
                ? modules.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator))
                : build;
        if (Stream.of(first.split(File.pathSeparator))
                .map(Path::of)
                .noneMatch(entry -> Files.isRegularFile(entry) || Files.isDirectory(entry.resolve("io/gpuflux")))) {
            throw new IllegalArgumentException(build + " is neither a compiled checkout nor a class path with gpuflux");
        }
        return new Launcher(flags, first + File.pathSeparator + classPath, reports);
    }

    ProcessBuilder java(SetUp setUp, List<String> heap, Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", classPath, "--enable-native-access=ALL-UNNAMED"));
        command.add("-XX:ErrorFile=" + reports.resolve("crash-%p.txt"));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("gpuflux."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        Stream.of(heap, setUp.flags, flags, List.of(main.getName()), List.of(arguments))
                .forEach(command::addAll);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectError(
                        ProcessBuilder.Redirect.appendTo(reports.resolve(LOG).toFile()));
        if (setUp != SetUp.OPENCL) {
            // The loader finds no runtime in an empty folder.
            Path empty = Files.createDirectories(reports.resolve("no-opencl"));
            empty.toFile().deleteOnExit();
            builder.environment().put("OCL_ICD_VENDORS", empty.toAbsolutePath() + File.separator);
            builder.environment().remove("OCL_ICD_FILENAMES");
        } else {
            // AUTO builds nothing on a CPU runtime that has not been named.
            builder.environment().putIfAbsent("GPUFLUX_DEVICE", "gpu,cpu,accelerator");
        }
        return builder;
    }
}
