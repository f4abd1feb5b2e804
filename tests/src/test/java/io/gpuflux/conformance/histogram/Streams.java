package io.gpuflux.conformance.histogram;

import io.gpuflux.GpuOperators;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import reactor.core.publisher.Flux;

/** Ways to cut, batch and run the streams of these tests. */
final class Streams {
    /** A delay that no test outlasts, so that a batch leaves only when it must. */
    static final Duration NEVER = Duration.ofHours(1);

    private static final int[] BATCH_SIZES = {7, 33, 100, 1000, 1 << 16};

    private Streams() {}

    static GpuOperators anyBatching(Target target, Random random) {
        return target.operators()
                .batching(
                        BATCH_SIZES[random.nextInt(BATCH_SIZES.length)], random.nextBoolean() ? NEVER : Duration.ZERO);
    }

    /** Cuts a list into pieces, some of them empty. */
    static <T> List<List<T>> cut(List<T> all, Random random) {
        int longest = 2 << random.nextInt(10);
        List<List<T>> pieces = new ArrayList<>();
        for (int from = 0; from < all.size(); ) {
            int to = Math.min(all.size(), from + random.nextInt(longest + 1));
            pieces.add(all.subList(from, to));
            from = to;
        }
        return pieces;
    }

    static <A> Flux<A> arrays(SampleType<A> type, List<Number> samples, Random random) {
        return Flux.fromIterable(cut(samples, random)).map(type::toArray);
    }

    /** Returns all that a stream emits. StepVerifier would spin, and take a core from the kernels' compiler. */
    static <T> List<T> all(Flux<T> flux) {
        return flux.collectList().block(Duration.ofSeconds(90));
    }

    static <T> T only(Flux<T> flux) {
        return all(flux.single().flux()).get(0);
    }
}
