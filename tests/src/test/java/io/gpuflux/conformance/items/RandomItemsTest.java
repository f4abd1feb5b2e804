package io.gpuflux.conformance.items;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.function.ItemFilter;
import io.gpuflux.function.ItemMap;
import io.gpuflux.internal.lambda.Javac;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;

/** Random classes of items, lambdas, pipelines and batchings, against plain Reactor. Set gpuflux.items.programs for more. */
@ExtendWith(Invariants.class)
public class RandomItemsTest {
    private static final int PROGRAMS = Integer.getInteger("gpuflux.items.programs", 12);

    /** Each is a kernel to build. */
    private static final int PROGRAMS_ON_OPENCL = PROGRAMS / 6;

    private static ClassLoader loader;

    @OnEveryTarget
    @Tag("oclgrind")
    void pipelinesEqualPlainJava(Target target) throws Exception {
        int first = target == Target.GPU_SHAPE ? PROGRAMS_ON_OPENCL : 0;
        int end = target.isOpenCl() ? first + PROGRAMS_ON_OPENCL : PROGRAMS;
        List<Observed> runs = new ArrayList<>();
        for (int seed = first; seed < end; seed++) {
            for (int stream = 0; stream < 4; stream++) {
                runs.add(run(target.operators(), seed, stream));
            }
        }
        assertThat(runs).anyMatch(run -> run.values().size() > 50);
        if (!target.isOpenCl()) {
            assertThat(runs)
                    .anyMatch(run -> run.error() == null)
                    .anyMatch(run -> run.error() != null && !run.values().isEmpty());
        }
    }

    /** Runs some streams through one program's pipeline, and fails unless each gives what plain Java does. */
    public static void verify(GpuOperators operators, int seed, int streams) throws Exception {
        for (int stream = 0; stream < streams; stream++) {
            run(operators, seed, stream);
        }
    }

    @SuppressWarnings("unchecked") // The classes are compiled at run time.
    private static Observed run(GpuOperators operators, int seed, int stream) throws Exception {
        Class<?> program = program(seed);
        Random random = new Random(31L * seed + stream);
        List<Object> items = new ArrayList<>();
        for (int count = 1 + random.nextInt(400); items.size() < count; ) {
            items.add(program.getMethod("item", Random.class).invoke(null, random));
        }
        Serializable[] lambdas = (Serializable[]) program.getMethod("lambdas").invoke(null);
        ItemMap<Object> function = (ItemMap<Object>) lambdas[2];
        GpuOperators gpu = (stream == 3 ? operators.inlineSmallBatches() : operators)
                .batching(5 + random.nextInt(200), random.nextBoolean() ? Duration.ZERO : Observed.PATIENT);
        ItemOperators<Object> on =
                gpu.items((Class<Object>) program.getMethod("type").invoke(null));

        Flux<Object> java = Flux.fromIterable(items);
        Flux<Object> fused = java;
        for (int filter = 0; filter < (seed + 1) % 3; filter++) {
            ItemFilter<Object> test = (ItemFilter<Object>) lambdas[filter];
            java = java.filter(test::test);
            fused = fused.transform(on.filter(test));
        }
        ItemFilter<Object> last = item -> function.apply(item) > 0;
        List<Flux<?>> ends = switch (seed % 4) {
            case 0 ->
                List.of(
                        fused.transform(on.fusedMap(function, List::of)),
                        java.map(item -> List.of(item, function.apply(item))));
            case 1 -> List.of(fused.transform(on.fusedMap(function)), java.map(function::apply));
            case 2 -> List.of(fused.transform(on.filter(last)), java.filter(last::test));
            default ->
                List.of(
                        fused.transform(on.fusedMap(function))
                                .transform(gpu.doubles().fusedMap(x -> 90 / ((int) x - 9))),
                        java.map(item -> (double) (90 / ((int) function.apply(item) - 9))));
        };
        Observed expected = Observed.of(ends.get(1));
        Observed.of(ends.get(0)).isLike(expected, "stream " + stream + " of\n" + RandomItems.program(seed));
        assertThat(GpuOperators.explain(ends.get(0)).segments()).hasSize(1);
        return expected;
    }

    /** The classes serve other tests too, so they stay until the JVM ends. */
    private static synchronized Class<?> program(int seed) throws IOException, ClassNotFoundException {
        if (loader == null) {
            Path folder = Files.createTempDirectory("gpuflux-items");
            String programs =
                    IntStream.range(0, PROGRAMS).mapToObj(RandomItems::program).collect(Collectors.joining());
            loader = Javac.compile(folder, "Generated", "public class Generated {\n" + programs + "}");
            try (Stream<Path> files = Files.walk(folder)) {
                files.forEach(file -> file.toFile().deleteOnExit());
            }
        }
        return loader.loadClass("Generated$Program" + seed);
    }
}
