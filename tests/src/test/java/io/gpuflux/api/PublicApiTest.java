package io.gpuflux.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.testing.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the exported signatures to the listing in {@code tests/api.txt}. */
class PublicApiTest {
    private static final Path LISTING = Checkout.ROOT.resolve("tests/api.txt");
    private static final String RECORD = "gpuflux.api.record";

    private final List<String> actual = Library.signatures();

    @Test
    void nothingIsRemovedOrChanged() throws IOException {
        assertThat(without(Files.readAllLines(LISTING), actual))
                .as("Signatures in tests/api.txt that are gone. Users' programs need them: put them back")
                .isEmpty();
    }

    @Test
    void everyAdditionIsRecorded() throws IOException {
        if (Boolean.getBoolean(RECORD)) {
            Files.write(
                    LISTING,
                    Stream.concat(Files.readAllLines(LISTING).stream(), actual.stream())
                            .distinct()
                            .sorted()
                            .toList());
        }
        assertThat(without(actual, Files.readAllLines(LISTING)))
                .as("New signatures. If they are to stay for good: mvn -pl tests -am test -Dtest=PublicApiTest -D"
                        + RECORD)
                .isEmpty();
    }

    private static List<String> without(List<String> lines, List<String> others) {
        return lines.stream().filter(line -> !others.contains(line)).toList();
    }
}
