package io.gpuflux.api;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.tngtech.archunit.core.domain.JavaClass;
import io.gpuflux.testing.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayeringTest {
    private static final String INTERNAL = "io\\.gpuflux\\.(\\w+\\.)*internal\\.";

    /** Each module's internal packages. A package may import only those before it. */
    private static final List<String> SCHEDULER = packages(
            "io.gpuflux.scheduler.internal.",
            "support expr math bins plan backend jvm.codegen jvm "
                    + "device.runtime device.codegen device device.opencl dispatch setup");

    private static final List<String> OPERATORS =
            packages("io.gpuflux.internal.", "lambda histogram sparse stream io aggregate window assembly blockhound");

    private static final List<String> LAYERS =
            Stream.concat(SCHEDULER.stream(), OPERATORS.stream()).toList();

    /** Sources are read, and not class files, which keep no trace of a constant that was imported. */
    private static final List<Path> SOURCES = Stream.of("gpu-scheduler", "operators")
            .flatMap(module -> Checkout.files(module + "/src/main/java/io", ".java").stream())
            .toList();

    @Test
    void everyInternalPackageHasALayer() {
        assertThat(SOURCES.stream().map(LayeringTest::packageOf).filter(name -> name.contains(".internal")))
                .isNotEmpty()
                .isSubsetOf(LAYERS);
    }

    @Test
    void internalPackagesImportOnlyEarlierLayers() {
        assertThat(imports())
                .isNotEmpty()
                .filteredOn(each -> LAYERS.indexOf(each.to()) > LAYERS.indexOf(each.from()))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"device, jvm", "dispatch, jvm", "dispatch, device"})
    void backEndsAreKnownOnlyByTheirInterface(String from, String to) {
        String internal = "io.gpuflux.scheduler.internal.";
        assertThat(imports())
                .filteredOn(each -> each.from().startsWith(internal + from))
                .isNotEmpty()
                .filteredOn(each -> each.to().startsWith(internal + to))
                .isEmpty();
    }

    @Test
    void everyPackageStatesItsRule() {
        assertThat(SOURCES.stream()
                        .map(source -> source.resolveSibling("package-info.java"))
                        .distinct())
                .isNotEmpty()
                .allSatisfy(info -> assertThat(info).content().startsWith("/**"));
    }

    @Test
    void noTwoFilesShareAName() {
        assertThat(SOURCES.stream()
                        .map(source -> source.getFileName().toString())
                        .filter(name -> !name.equals("package-info.java")))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({
        "org.jocl.., io.gpuflux.scheduler.internal.device.opencl",
        "com.sun.jna.., io.gpuflux.scheduler.internal.device.opencl",
        "reactor.blockhound.., io.gpuflux.internal.blockhound",
        "io.micrometer.., io.gpuflux.scheduler.micrometer",
        "io.opentelemetry.., io.gpuflux.export",
        "io.prometheus.., io.gpuflux.export"
    })
    void nativeAndOptionalLibrariesStayInOnePackage(String library, String owner) {
        noClasses()
                .that()
                .resideOutsideOfPackage(owner)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(Library.CLASSES);
    }

    @Test
    void everyPackageIsExportedOrInternalAndNoneIsBoth() {
        assertThat(Library.CLASSES.stream()
                        .map(JavaClass::getPackageName)
                        .filter(name -> name.startsWith("io.gpuflux") && !name.contains(".internal"))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(Library.EXPORTED);
    }

    @Test
    void publicSignaturesNameNoInternalType() {
        assertThat(Library.signatures())
                .isNotEmpty()
                .allSatisfy(line ->
                        assertThat(line).doesNotContainPattern(INTERNAL + "|org\\.jocl|com\\.sun|org\\.objectweb"));
    }

    @Test
    void samplesUseThePublicApiAlone() throws IOException {
        List<Path> sources = Checkout.files("samples/src/main", ".java");
        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(Files.readString(source)).as("%s", source).doesNotContainPattern(INTERNAL);
        }
    }

    private record Import(String from, String to, Path file) {}

    /** Returns each place where an internal package names one, in an import or in full. */
    private static List<Import> imports() {
        Pattern name = Pattern.compile("(" + INTERNAL + "[a-z.]+)\\.[A-Z]");
        return SOURCES.stream()
                .filter(source -> LAYERS.contains(packageOf(source)))
                .flatMap(source -> name.matcher(contentOf(source.toFile(), UTF_8))
                        .results()
                        .map(match -> new Import(packageOf(source), match.group(1), source.getFileName())))
                .toList();
    }

    private static String packageOf(Path source) {
        return source.getParent()
                .toString()
                .replace(File.separatorChar, '.')
                .replaceFirst(".*\\.src\\.main\\.java\\.", "");
    }

    private static List<String> packages(String prefix, String names) {
        return Stream.of(names.split(" ")).map(prefix::concat).toList();
    }
}
