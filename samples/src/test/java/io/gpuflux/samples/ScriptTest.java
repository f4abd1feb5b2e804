package io.gpuflux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code samples/run} as a newcomer does: in a fresh copy, from another folder, without OpenCL. */
class ScriptTest {
    private static final String BUILDING = "Building the samples with Maven...\n";

    @TempDir
    static Path home;

    private static Outcome first;

    @BeforeAll
    static void copyTheSourcesAndRunOnce() throws Exception {
        Machine.program("mvn");
        Path root = Path.of("").toAbsolutePath().getParent();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile)
                    .map(root::relativize)
                    .filter(ScriptTest::isSource)
                    .toList()) {
                Path copy = home.resolve("my clone").resolve(file);
                Files.createDirectories(copy.getParent());
                Files.copy(root.resolve(file), copy, StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        Files.createDirectory(home.resolve("no-drivers"));
        first = run();
    }

    private static boolean isSource(Path file) {
        String name = file.toString();
        return !name.contains("target/") && name.matches("(.*/)?pom\\.xml|\\.mvn/.+|samples/run|.*/src/main/.*\\.\\w+");
    }

    @Test
    void theFirstRunBuildsAndSaysHowToGetOpenCl() {
        assertThat(first.err()).isEqualTo(BUILDING);
        assertThat(first.status()).isZero();
        assertThat(first.out())
                .startsWith("Device: the JVM, because")
                .contains("pocl-opencl-icd", "(0 batches on OpenCL", "their counts");
    }

    @Test
    void laterRunsBuildNothingAndTakeRelativeFiles() throws Exception {
        Files.writeString(home.resolve("my data.csv"), "value\n1\n2\n");
        assertThat(run("histogram", "my data.csv", "--json")
                        .json()
                        .at("/rows/taken")
                        .asInt())
                .isEqualTo(2);
        assertThat(run("spmv", "my data.csv").failure()).startsWith("my data.csv");
    }

    /** {@code script} gives it a terminal. Java's note on the variable comes before its warning. */
    @Test
    void hidingTheIncubatorWarningHidesNeitherTheTerminalNorOtherLines() throws Exception {
        assumeTrue(OS.LINUX.isCurrentOs() && Files.isExecutable(Path.of("/usr/bin/script")));
        // The pause lets the filter of standard error finish before the terminal closes.
        String command = "JDK_JAVA_OPTIONS=-XshowSettings:properties 'my clone/samples/run' --help; sleep 0.5";
        Process process = new ProcessBuilder("/usr/bin/script", "-qec", command, "/dev/null")
                .directory(home.toFile())
                .start();
        try {
            assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .contains("Picked up JDK_JAVA_OPTIONS", "samples.terminal = true")
                    .doesNotContain("Using incubator modules");
        } finally {
            Machine.end(process);
        }
    }

    @Test
    void sigtermLetsAnOpenPostFinish() throws Exception {
        Process server = start("serve", "--port", "0");
        try {
            URI page = URI.create(awaitOutput("Listening").split(" ")[2]);
            assertThat(page.getHost()).isEqualTo("127.0.0.1");
            try (Socket post = new Socket(page.getHost(), page.getPort())) {
                post.setSoTimeout(60_000);
                post.getOutputStream()
                        .write("POST /samples HTTP/1.1\r\nHost: localhost\r\nContent-Length: 12\r\n\r\nvalue\n1\n"
                                .getBytes(UTF_8));
                HttpClient client = HttpClient.newHttpClient();
                HttpRequest metrics =
                        HttpRequest.newBuilder(page.resolve("metrics")).build();
                Machine.await(
                        () -> client.send(metrics, BodyHandlers.ofString()).body(),
                        text -> text.contains("samples_count{key=\"default\"} 1"));

                server.destroy();
                awaitOutput("Stopping");
                post.getOutputStream().write("2\n3\n".getBytes(UTF_8));
                assertThat(new String(post.getInputStream().readAllBytes(), UTF_8))
                        .contains("200 OK", "\"taken\":3");
            }
            server.waitFor();
            assertThat(home.resolve("out")).content().endsWith("Stopped after counting 3 samples.\n");
            assertThat(home.resolve("err")).isEmptyFile();
        } finally {
            Machine.end(server);
        }
    }

    private static String awaitOutput(String text) throws Exception {
        return Machine.await(() -> Files.readString(home.resolve("out")), out -> out.contains(text));
    }

    private static Outcome run(String... arguments) throws IOException, InterruptedException {
        Process process = start(arguments);
        try {
            int status = process.waitFor();
            return new Outcome(status, Files.readString(home.resolve("out")), Files.readString(home.resolve("err")));
        } finally {
            Machine.end(process);
        }
    }

    private static Process start(String... arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder("my clone/samples/run")
                .directory(home.toFile())
                .redirectOutput(home.resolve("out").toFile())
                .redirectError(home.resolve("err").toFile());
        command.command().addAll(List.of(arguments));
        command.environment().keySet().removeIf(name -> name.startsWith("GPUFLUX_"));
        command.environment().put("OCL_ICD_VENDORS", home.resolve("no-drivers").toString());
        return command.start();
    }
}
