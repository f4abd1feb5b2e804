package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Labels;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Finds the key and the time of each row of a batch. Immutable: workers call it, for many batches at once. */
public interface Labeller {
    /** Takes the labels of the next rows. A null key stands for a row that was dropped. */
    interface Sink {
        void add(@Nullable Object[] keys, long[] times, int from, int to);
    }

    /** Gives the sink every row in order. If it throws, the sink has had all the rows before the one at fault. */
    void label(PendingResult input, Batch batch, byte @Nullable [] kept, Sink sink);

    /** Returns the labeller of samples, which bring their labels with them and are never dropped. */
    static Labeller ofSamples() {
        return (input, batch, kept, sink) -> {
            for (int piece = 0; piece < batch.pieces(); piece++) {
                Labels labels = input.labels(piece);
                sink.add(labels.keys(), labels.times(), batch.offset(), batch.offset() + batch.length(piece));
            }
        };
    }

    /** Returns the labeller that asks each item. It never asks one that was dropped. */
    static <T> Labeller ofItems(Function<? super T, ?> key, ToLongFunction<? super T> epochMillis) {
        return new OfItems<>(key, epochMillis);
    }

    /** Labels items a few at a time, so that their labels stay in the cache. */
    record OfItems<T>(Function<? super T, ?> key, ToLongFunction<? super T> epochMillis) implements Labeller {
        private static final int BLOCK = 256;

        @Override
        @SuppressWarnings("unchecked") // The items came from a Flux<T>.
        public void label(PendingResult input, Batch batch, byte @Nullable [] kept, Sink sink) {
            List<Object> items = input.elements();
            @Nullable Object[] keys = new Object[Math.min(BLOCK, batch.size())];
            long[] times = new long[keys.length];
            for (int first = 0; first < batch.size(); first += BLOCK) {
                int filled = 0;
                try {
                    for (int size = Math.min(BLOCK, batch.size() - first); filled < size; filled++) {
                        if (kept != null && kept[first + filled] == 0) {
                            keys[filled] = null;
                        } else {
                            T item = (T) items.get(first + filled);
                            times[filled] = epochMillis.applyAsLong(item);
                            keys[filled] = Objects.requireNonNull(key.apply(item), "The key function returned null");
                        }
                    }
                } finally {
                    sink.add(keys, times, 0, filled);
                }
            }
        }
    }
}
