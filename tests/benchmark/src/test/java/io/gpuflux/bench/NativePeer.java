package io.gpuflux.bench;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** A native library that a peer calls. tests/bench builds or installs it, and gives its path in a system property. */
enum NativePeer {
    C("gpuflux.bench.c", "it needs gcc, with OpenMP and glibc's vector functions"),
    MKL("gpuflux.bench.mkl", "it needs MKL, which tests/bench installs where there is micromamba");

    private static final int CACHE_LINE = 64;

    final String whyMissing;
    private final String property;

    NativePeer(String property, String whyMissing) {
        this.property = property;
        this.whyMissing = whyMissing;
    }

    boolean isPresent() {
        return Files.isRegularFile(Path.of(System.getProperty(property, "")));
    }

    /** Binds each native method of a class, such as {@code countScores}, to its function, {@code count_scores}. */
    NativeLibrary bind(Class<?> methods) {
        FunctionMapper snakeCase =
                (library, method) -> method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
        NativeLibrary library = NativeLibrary.getInstance(
                System.getProperty(property), Map.of(Library.OPTION_FUNCTION_MAPPER, snakeCase));
        Native.register(methods, library);
        return library;
    }

    /** A native peer's data lies in its own memory from the start, so that no copy is timed. */
    static Memory copy(double[] values) {
        Memory memory = aligned((long) values.length * Double.BYTES);
        memory.write(0, values, 0, values.length);
        return memory;
    }

    static Memory copy(int[] values) {
        Memory memory = aligned((long) values.length * Integer.BYTES);
        memory.write(0, values, 0, values.length);
        return memory;
    }

    private static Memory aligned(long bytes) {
        return new Memory(bytes + CACHE_LINE).align(CACHE_LINE);
    }
}
