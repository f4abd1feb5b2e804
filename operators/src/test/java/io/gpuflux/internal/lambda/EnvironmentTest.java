package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.Oracle.translate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.UnsupportedLambdaException;
import java.io.File;
import java.io.Serializable;
import java.lang.module.ModuleFinder;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.OfflineInstrumentationAccessGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lambdas from other compilers, launchers, class loaders and modules, and under a coverage tool. */
class EnvironmentTest {
    private static final Path THIS_JDK = Path.of(System.getProperty("java.home"));
    private static final String PROGRAM =
            RandomLambdas.source("Program", RandomLambdasTest.generate(7, 24)).replaceFirst("\\{", """
            {
                record Gain(double value) {}

                enum Mode { ADD, SCALE }

                public static void main(String[] arguments) {
                    for (java.io.Serializable lambda : lambdas()) io.gpuflux.internal.lambda.Oracle.agrees(lambda);
                    Gain gain = new Gain(2);
                    io.gpuflux.internal.lambda.Oracle.doubles(x -> Math.scalb(x, 3) * gain.value());
                    for (Mode mode : Mode.values()) {
                        io.gpuflux.internal.lambda.Oracle.doubles(x -> switch (mode) {
                            case ADD -> x + 1;
                            case SCALE -> x * 2;
                        });
                    }
                    System.out.println("agreed");
                }
            """);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSingleSourceFile(boolean newest) throws Exception {
        run(
                newest ? jdk25() : THIS_JDK,
                "-cp",
                Javac.CLASS_PATH,
                Files.writeString(folder.resolve("Program.java"), PROGRAM).toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"-g", "-g:none"})
    void withAndWithoutDebugInformation(String option) throws Exception {
        try (URLClassLoader loader = Javac.compile(folder, "Program", PROGRAM, option)) {
            assertThat(Javac.lambdas(loader, "Program")).isNotEmpty().allSatisfy(Oracle::agrees);
        }
    }

    @Test
    void javac25WithoutDebugInformation() throws Exception {
        Path source = Files.writeString(folder.resolve("Program.java"), PROGRAM);
        launch(
                jdk25().resolve("bin/javac").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-proc:none",
                "-g:none",
                "-cp",
                Javac.CLASS_PATH,
                source.toString());
        run(jdk25(), "-cp", classPath(), "Program");
    }

    @Test
    void anEnumThatGainedAConstantAfterItsSwitchWasCompiled() throws Exception {
        Javac.compile(folder, "Stale", """
                enum Mode { ADD, SCALE }
                public class Stale {
                    public static java.io.Serializable[] lambdas() {
                        return java.util.Arrays.stream(Mode.values())
                                .<io.gpuflux.internal.lambda.Oracle.Doubles>map(mode -> x -> switch (mode) {
                                    case ADD -> x + 1;
                                    case SCALE -> x * 2;
                                })
                                .toArray(java.io.Serializable[]::new);
                    }
                }
                """).close();
        Path newer = Files.createDirectory(folder.resolve("newer"));
        Javac.compile(newer, "Mode", "enum Mode { ADD, SCALE, KEEP }").close();
        URL[] path = {newer.toUri().toURL(), folder.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, getClass().getClassLoader())) {
            Serializable[] lambdas = Javac.lambdas(loader, "Stale");
            agrees(lambdas[1]);
            assertThatThrownBy(() -> Oracle.evaluate(translate(lambdas[2]), 1.0))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("Recompile");
        }
    }

    @Test
    void theNumericMethodsOfJdk25() throws Exception {
        run(jdk25(), "-cp", Javac.CLASS_PATH, JdkIntrinsicsTest.class.getName(), folder.toString());
    }

    @Test
    void underTheCoverageAgent() throws Exception {
        Javac.compile(folder, "Program", PROGRAM).close();
        Path agent = Path.of(
                RT.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        run(THIS_JDK, "-javaagent:" + agent + "=includes=Program*", "-cp", classPath(), "Program");
        assertThat(Files.readString(folder.resolve("jacoco.exec"), StandardCharsets.ISO_8859_1))
                .contains("Program$Gain");
    }

    @Test
    void instrumentedOffline() throws Exception {
        Javac.compile(folder, "Program", PROGRAM).close();
        var instrumenter = new Instrumenter(new OfflineInstrumentationAccessGenerator());
        for (String name : List.of("Program.class", "Program$Gain.class")) {
            Files.write(folder.resolve(name), instrumenter.instrument(Files.readAllBytes(folder.resolve(name)), name));
        }
        run(THIS_JDK, "-cp", classPath(), "Program");
        assertThat(folder.resolve("jacoco.exec")).isNotEmptyFile();
    }

    @Test
    void aLoaderOfNestedClassesThatCanThenBeUnloaded() throws Exception {
        WeakReference<ClassLoader> loader = translateInOwnLoader();
        for (int i = 0; i < 20 && loader.get() != null; i++) {
            System.gc();
        }
        assertThat(loader.get()).isNull();
    }

    @Test
    void aLoaderThatHidesItsClassFiles() throws Exception {
        Javac.compile(folder, "Program", PROGRAM).close();
        try (URLClassLoader loader =
                new URLClassLoader(
                        new URL[] {folder.toUri().toURL()}, getClass().getClassLoader()) {
                    @Override
                    public URL findResource(String name) {
                        return null;
                    }
                }) {
            assertThat(RefusalTest.refusal((Oracle.Doubles) Javac.lambdas(loader, "Program")[0]))
                    .contains("class file of Program, which is not offered");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aModuleMustOpenItsPackage(boolean open) throws Exception {
        Path descriptor = Files.writeString(
                folder.resolve("module-info.java"), "module app { exports app; " + (open ? "opens app; }" : "}"));
        Path source = Files.writeString(folder.resolve("App.java"), """
                package app;
                public class App {
                    public interface F extends java.io.Serializable { double apply(double x); }
                    public static java.io.Serializable[] lambdas() { return new F[] {x -> x + 1}; }
                }
                """);
        Path classes = folder.resolve("classes");
        Javac.run("-d", classes.toString(), descriptor.toString(), source.toString());
        var configuration =
                ModuleLayer.boot().configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("app"));
        ClassLoader loader = ModuleLayer.boot()
                .defineModulesWithOneLoader(configuration, getClass().getClassLoader())
                .findLoader("app");
        Serializable lambda = Javac.lambdas(loader, "app.App")[0];
        if (open) {
            agrees(lambda);
        } else {
            assertThatThrownBy(() -> translate(lambda))
                    .isInstanceOf(UnsupportedLambdaException.class)
                    .hasMessageContaining("Add `opens app;`");
        }
    }

    /** Loads from a folder within a jar, as the launcher of a fat jar does. */
    private WeakReference<ClassLoader> translateInOwnLoader() throws Exception {
        Javac.compile(Files.createDirectories(folder.resolve("BOOT-INF/classes")), "Program", PROGRAM)
                .close();
        Path jar = folder.resolve("app.jar");
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cf", jar.toString(), "-C", folder.toString(), "BOOT-INF");
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {new URL("jar:" + jar.toUri() + "!/BOOT-INF/classes/")},
                getClass().getClassLoader())) {
            // The outer lambda's class outlives the loader.
            Oracle.Doubles inner = (Oracle.Doubles) Javac.lambdas(loader, "Program")[0];
            agrees(inner);
            doubles(x -> inner.apply(x) + 1);
            return new WeakReference<>(loader);
        }
    }

    private String classPath() {
        return folder + File.pathSeparator + Javac.CLASS_PATH;
    }

    private void run(Path jdk, String... arguments) throws Exception {
        Stream<String> java =
                Stream.of(jdk.resolve("bin/java").toString(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        assertThat(launch(Stream.concat(java, Stream.of(arguments)).toArray(String[]::new)))
                .contains("agreed");
    }

    private String launch(String... command) throws Exception {
        Path log = folder.resolve("output.txt");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = process.waitFor();
            String output = Files.readString(log);
            assertThat(status).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    private static Path jdk25() {
        File[] installed = Objects.requireNonNullElse(new File("/usr/lib/jvm").listFiles(), new File[0]);
        Optional<Path> home = Stream.concat(
                        Stream.ofNullable(System.getenv("JAVA25_HOME")),
                        Stream.of(installed).map(File::getPath).filter(path -> path.contains("-25")))
                .map(Path::of)
                .filter(path -> Files.isExecutable(path.resolve("bin/javac")))
                .findFirst();
        assumeTrue(home.isPresent() || "true".equals(System.getenv("CI")), "JDK 25 is not installed");
        return home.orElseThrow(() -> new AssertionError("JDK 25 is needed: set JAVA25_HOME"));
    }
}
