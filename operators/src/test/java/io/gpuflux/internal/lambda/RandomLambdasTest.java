package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.agrees;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RandomLambdasTest {
    private static final Map<String, String> INTERFACES =
            Map.of("int", "Ints", "long", "Longs", "float", "Floats", "double", "Doubles");

    /** Returns random lambdas, each cast to an interface of the oracle. */
    static List<String> generate(long seed, int count) {
        RandomLambdas generator = new RandomLambdas(seed);
        List<String> types = INTERFACES.keySet().stream().sorted().toList();
        return IntStream.range(0, count)
                .mapToObj(i -> types.get(i % types.size()))
                .map(type -> "(" + Oracle.class.getName() + "." + INTERFACES.get(type) + ") " + generator.lambda(type))
                .toList();
    }

    @Property(tries = 2, seed = "20240611", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void compiledLambdasGiveJavasResults(@ForAll long seed) throws Exception {
        List<String> sources = generate(seed, 200);
        Path folder = Files.createTempDirectory("lambdas");
        try (URLClassLoader loader = Javac.compile(folder, "Generated", RandomLambdas.source("Generated", sources))) {
            Serializable[] lambdas = Javac.lambdas(loader, "Generated");
            assertThat(lambdas).hasSameSizeAs(sources);
            for (int i = 0; i < lambdas.length; i++) {
                try {
                    agrees(lambdas[i]);
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError(sources.get(i), e);
                }
            }
        } finally {
            org.assertj.core.util.Files.delete(folder.toFile());
        }
    }
}
