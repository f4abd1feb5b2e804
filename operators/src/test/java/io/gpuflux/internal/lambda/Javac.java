package io.gpuflux.internal.lambda;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles and loads source in tests. */
public final class Javac {
    static final String CLASS_PATH = System.getProperty("java.class.path");

    private Javac() {}

    /** Compiles a class of the unnamed package into a folder, and returns a loader of its own for that folder. */
    public static URLClassLoader compile(Path folder, String name, String source, String... options)
            throws IOException {
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        run(Stream.concat(Stream.of(options), Stream.of("-cp", CLASS_PATH, "-d", folder.toString(), file.toString()))
                .toArray(String[]::new));
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Javac.class.getClassLoader());
    }

    static void run(String... arguments) {
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        String[] all =
                Stream.concat(Stream.of("-proc:none"), Stream.of(arguments)).toArray(String[]::new);
        if (ToolProvider.getSystemJavaCompiler().run(null, errors, errors, all) != 0) {
            throw new AssertionError(errors.toString());
        }
    }

    /** Returns what a class's static method {@code lambdas()} returns. */
    public static Serializable[] lambdas(ClassLoader loader, String name) throws ReflectiveOperationException {
        return (Serializable[]) loader.loadClass(name).getMethod("lambdas").invoke(null);
    }
}
