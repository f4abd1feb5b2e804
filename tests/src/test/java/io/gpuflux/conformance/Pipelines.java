package io.gpuflux.conformance;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** What the tests of maps, filters and items share. */
final class Pipelines {
    /** A delay that never passes, so that sizes alone decide where batches end. */
    static final Duration PATIENT = Duration.ofDays(1);

    private Pipelines() {}

    /** Every factor shares one kernel. */
    static GpuOperator<double[], double[]> scale(GpuOperators gpu, double factor) {
        return gpu.doubles().fusedMap(x -> x * factor - 0.5);
    }

    /** Keeps an operator from fusing with the one before it. */
    static <A, B> Function<Flux<A>, Flux<B>> hidden(GpuOperator<A, B> operator) {
        return source -> source.hide().transform(operator);
    }

    /** Boxes are equal when their bits are, with all NaNs alike. */
    static List<Number> boxed(Object array) {
        return IntStream.range(0, Array.getLength(array))
                .mapToObj(i -> (Number) Array.get(array, i))
                .toList();
    }

    static void expectArrays(Flux<?> arrays, List<? extends List<? extends Number>> expected) {
        StepVerifier.create(arrays.<Object>map(Pipelines::boxed))
                .expectNextSequence(expected)
                .verifyComplete();
    }

    static <T> List<T> results(Flux<T> flux) {
        List<T> results = new ArrayList<>();
        StepVerifier.create(flux).thenConsumeWhile(result -> true, results::add).verifyComplete();
        return results;
    }

    static long batches(GpuScheduler scheduler) {
        SchedulerStats stats = scheduler.stats();
        return stats.deviceBatches() + stats.jvmBatches();
    }

    /** Calls a lambda as plain Java, and returns its boxed result or what it throws. */
    static Object inJava(Serializable lambda, Object... arguments) {
        try {
            return lambda.getClass().getInterfaces()[0].getMethods()[0].invoke(lambda, arguments);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}
