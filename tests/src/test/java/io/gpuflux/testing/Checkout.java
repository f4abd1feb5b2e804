package io.gpuflux.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The project's own files. Maven runs these tests in the folder {@code tests}. */
public final class Checkout {
    public static final Path ROOT = Path.of("").toAbsolutePath().getParent();

    private Checkout() {}

    /** Returns the files under a folder whose names end so, in order. */
    public static List<Path> files(String folder, String ending) {
        try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
