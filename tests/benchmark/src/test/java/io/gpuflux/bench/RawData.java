package io.gpuflux.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the values and a named matrix into a folder as big-endian arrays, for peers outside the JVM. */
public final class RawData {
    private RawData() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        Csr csr = Matrices.all().get(arguments[1]).get();
        write(folder.resolve("values"), Data.arrays(Data.VALUES, Data.VALUES).get(0));
        write(folder.resolve("shape"), new int[] {csr.rows(), csr.columns()});
        write(folder.resolve("offsets"), csr.offsets());
        write(folder.resolve("indexes"), csr.indexes());
        write(folder.resolve("entries"), csr.values());
    }

    private static void write(Path file, double[] values) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Double.BYTES);
        bytes.asDoubleBuffer().put(values);
        Files.write(file, bytes.array());
    }

    private static void write(Path file, int[] values) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Integer.BYTES);
        bytes.asIntBuffer().put(values);
        Files.write(file, bytes.array());
    }
}
