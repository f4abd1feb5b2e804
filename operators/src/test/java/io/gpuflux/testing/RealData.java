package io.gpuflux.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** The folder of real data that the property {@code gpuflux.data} names. */
public final class RealData {
    private RealData() {}

    /** Returns a file or folder in it, or skips the test if there is no such data. */
    public static Path resolve(String name) {
        Path folder = Path.of(System.getProperty("gpuflux.data", "data"));
        assumeTrue(Files.isDirectory(folder), () -> "No real data in " + folder + "; set gpuflux.data");
        return folder.resolve(name);
    }
}
