package io.gpuflux.conformance.items;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.function.ItemMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Signal;

/** What a stream emitted, and the error that ended it, if any. */
record Observed(List<Object> values, Throwable error) {
    /** A delay that never passes, so that sizes alone decide where batches end. */
    static final Duration PATIENT = Duration.ofDays(1);

    /** Arrays of doubles count as their values, since their lengths depend on timing. */
    static Observed of(Flux<?> flux) {
        List<Object> values = new ArrayList<>();
        Signal<?> last = flux.doOnNext(value -> {
                    if (value instanceof double[] array) {
                        Arrays.stream(array).forEach(values::add);
                    } else {
                        values.add(value);
                    }
                })
                .materialize()
                .blockLast(Duration.ofSeconds(90));
        return new Observed(values, last.getThrowable());
    }

    /** Checks an item's function against plain Java, and returns the explanation's lines of columns. */
    static <T> List<String> agrees(GpuOperators gpu, Class<T> type, List<T> items, ItemMap<T> function) {
        Flux<double[]> fused =
                Flux.fromIterable(items).transform(gpu.items(type).fusedMap(function));
        of(fused).isLike(of(Flux.fromIterable(items).map(function::apply)), "");
        return columns(fused);
    }

    static List<String> columns(Flux<?> flux) {
        return GpuOperators.explain(flux)
                .segments()
                .get(0)
                .expression()
                .lines()
                .filter(line -> line.startsWith("column "))
                .map(line -> line.substring(line.indexOf(": ") + 2))
                .toList();
    }

    /** HotSpot words a null or a cast in its own way, and drops the messages of exceptions in hot code. */
    void isLike(Observed java, String description) {
        if (error != null && java.error == null) {
            throw new AssertionError(description, error);
        }
        assertThat(values).as(description).isEqualTo(java.values);
        if (java.error != null) {
            assertThat(error).as(description).isExactlyInstanceOf(java.error.getClass());
            boolean ownWords = error instanceof NullPointerException || error instanceof ClassCastException;
            if (!ownWords && java.error.getMessage() != null) {
                assertThat(error).as(description).hasMessage(java.error.getMessage());
            }
        }
    }
}
