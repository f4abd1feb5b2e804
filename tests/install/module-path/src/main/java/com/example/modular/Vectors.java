package com.example.modular;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * Keeps the JVM back end busy until it has run a loop of the Vector API, a module that gpuflux does not require. Its
 * argument is the file of {@code -Xlog:class+init}: only such a loop initialises {@code DoubleVector}.
 */
public final class Vectors {
    private Vectors() {}

    public static void main(String[] arguments) throws IOException {
        double[] values = IntStream.range(0, 1 << 18).asDoubleStream().toArray();
        double[] expected = Arrays.stream(values).map(x -> x * x + 1).toArray();
        Instant deadline = Instant.now().plusSeconds(60);
        boolean ran = false;
        boolean right = true;
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            Flux<double[]> squares = Flux.just(values)
                    .transform(GpuOperators.on(scheduler).doubles().fusedMap(x -> x * x + 1));
            while (!ran && Instant.now().isBefore(deadline)) {
                right &= Arrays.equals(squares.blockLast(), expected);
                ran = Files.readString(Path.of(arguments[0]))
                        .contains("Initializing 'jdk/incubator/vector/DoubleVector'");
            }
        }
        System.out.println("ran the Vector API: " + ran);
        System.out.println("right values: " + right);
    }
}
