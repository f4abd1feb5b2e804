package io.gpuflux.api;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import io.gpuflux.testing.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayeringTest {
    private static final String INTERNAL = "io\\.gpuflux\\.(\\w+\\.)*internal\\.";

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
}
