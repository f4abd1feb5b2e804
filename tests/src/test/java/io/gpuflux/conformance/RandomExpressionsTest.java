package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.results;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.Columns;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.function.DoubleMap2;
import io.gpuflux.function.FloatMap2;
import io.gpuflux.function.IntMap2;
import io.gpuflux.function.LongMap2;
import io.gpuflux.internal.lambda.Javac;
import io.gpuflux.internal.lambda.RandomLambdas;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.io.Serializable;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Random lambdas, compiled by javac, against themselves. Many share a kernel, behind a switch on a second column. */
class RandomExpressionsTest {
    private static final int EXPRESSIONS_IN_A_KERNEL = 50;

    /** Builds take most of the time, and grow with the code. */
    private static final int LONGEST_SOURCE = 330;

    private static final int SHORTEST_SOURCE = 150;
    private static final int VALUES = 150;

    @Property(tries = 1, seed = "7", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void giveJavasBitsAndExceptionsOnEveryTarget(@ForAll long seed) throws Exception {
        RandomLambdas generator = new RandomLambdas(seed);
        List<String> types = Facade.all(Target.JVM.operators()).stream()
                .map(Facade::typeName)
                .toList();
        List<List<String>> bodies =
                types.stream().map(type -> bodies(generator, type)).toList();
        List<String> sources = IntStream.range(0, types.size())
                .mapToObj(i -> switchOver(types.get(i), bodies.get(i)))
                .toList();
        Path folder = Files.createTempDirectory("expressions");
        try (URLClassLoader loader = Javac.compile(folder, "Generated", RandomLambdas.source("Generated", sources))) {
            Serializable[] lambdas = Javac.lambdas(loader, "Generated");
            for (Target target : Target.values()) {
                Invariants invariants = new Invariants();
                invariants.begin();
                GpuOperators gpu = target.operators();
                int failures = check(
                                target,
                                Facade.doubles(gpu.doubles()),
                                gpu.doubles().fusedMapColumns((DoubleMap2) lambdas[0]),
                                lambdas[0],
                                bodies.get(0))
                        + check(
                                target,
                                Facade.floats(gpu.floats()),
                                gpu.floats().fusedMapColumns((FloatMap2) lambdas[1]),
                                lambdas[1],
                                bodies.get(1))
                        + check(
                                target,
                                Facade.longs(gpu.longs()),
                                gpu.longs().fusedMapColumns((LongMap2) lambdas[2]),
                                lambdas[2],
                                bodies.get(2))
                        + check(
                                target,
                                Facade.ints(gpu.ints()),
                                gpu.ints().fusedMapColumns((IntMap2) lambdas[3]),
                                lambdas[3],
                                bodies.get(3));
                assertThat(failures).as("expressions that throw").isPositive();
                invariants.end(true);
            }
        } finally {
            org.assertj.core.util.Files.delete(folder.toFile());
        }
    }

    private static List<String> bodies(RandomLambdas generator, String type) {
        return Stream.generate(() -> generator.lambda(type))
                .filter(lambda -> lambda.length() >= SHORTEST_SOURCE && lambda.length() <= LONGEST_SOURCE)
                .map(lambda -> lambda.substring(lambda.indexOf('{')))
                .limit(EXPRESSIONS_IN_A_KERNEL)
                .toList();
    }

    private static String switchOver(String type, List<String> bodies) {
        String name = Character.toUpperCase(type.charAt(0)) + type.substring(1);
        String cases = IntStream.range(0, bodies.size())
                .mapToObj(i -> "case " + i + ": " + bodies.get(i))
                .collect(Collectors.joining("\n"));
        return "(io.gpuflux.function.%sMap2) (x, which) -> { switch ((int) which) { %s default: return x; } }"
                .formatted(name, cases);
    }

    /** Returns how many of the expressions threw. */
    private static <A> int check(
            Target target,
            Facade<A> facade,
            GpuOperator<Columns<A>, A> operator,
            Serializable lambda,
            List<String> bodies) {
        List<Number> values = facade.values(VALUES, 11);
        int failures = 0;
        for (int expression = 0; expression < bodies.size(); expression++) {
            Number which = facade.cast().apply(expression);
            Map<Boolean, List<Number>> throwing = values.stream()
                    .collect(Collectors.partitioningBy(x -> Pipelines.inJava(lambda, x, which) instanceof Throwable));
            List<Number> safe = throwing.get(false);
            List<Number> unsafe = throwing.get(true);
            Function<List<Number>, Flux<A>> run =
                    xs -> Flux.just(Columns.of(facade.array(xs), facade.array(Collections.nCopies(xs.size(), which))))
                            .transform(operator);
            String source = bodies.get(expression);
            long onJvm = target.scheduler().stats().jvmBatches();

            assertThat(results(run.apply(safe).flatMapIterable(Pipelines::boxed)))
                    .as("%s of %s on %s", source, safe, target)
                    .isEqualTo(safe.stream()
                            .map(x -> Pipelines.inJava(lambda, x, which))
                            .toList());
            if (target.isOpenCl() && !safe.isEmpty()) {
                // A false alarm would hand the batch to the JVM, and hide what the kernel computed.
                assertThat(target.scheduler().stats().jvmBatches()).as(source).isEqualTo(onJvm);
            }
            if (!unsafe.isEmpty()) {
                failures++;
                Class<?> expected =
                        Pipelines.inJava(lambda, unsafe.get(0), which).getClass();
                StepVerifier.create(run.apply(unsafe.subList(0, 1)))
                        .verifyErrorSatisfies(
                                error -> assertThat(error).as(source).isInstanceOf(expected));
            }
        }
        return failures;
    }
}
