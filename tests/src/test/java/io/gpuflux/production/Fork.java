package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A JVM of its own, on this one's class path. */
record Fork(Process process, Path log) {
    /** Starts a main class in a new folder within another, which also stands in for the user's cache folder. */
    static Fork start(Path folder, Map<String, String> environment, Class<?> main, String... arguments)
            throws IOException {
        Path home = Files.createTempDirectory(folder, "fork");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // BlockHound needs this to see native methods.
                "-XX:+AllowRedefinitionToAddDeleteMethods",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        Path log = home.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putIfAbsent("POCL_CACHE_DIR", poclCache().toString());
        builder.environment().put("XDG_CACHE_HOME", folder.toString());
        builder.environment().putAll(environment);
        return new Fork(builder.start(), log);
    }

    /** Waits for a clean exit, and returns what was printed. */
    String output() throws IOException, InterruptedException {
        try {
            boolean ended = process.waitFor(4, TimeUnit.MINUTES);
            String output = Files.readString(log);
            assertThat(ended).as(output).isTrue();
            assertThat(process.exitValue()).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    /** PoCL's own cache stays where it is, which saves time and hides nothing from the scheduler's counters. */
    private static Path poclCache() {
        String caches = System.getenv("XDG_CACHE_HOME");
        return (caches != null ? Path.of(caches) : Path.of(System.getProperty("user.home"), ".cache"))
                .resolve("pocl/kcache");
    }
}
