package io.gpuflux.samples.kafka.merge;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.kafka.wire.Instalment;
import io.gpuflux.samples.kafka.wire.MergeState;
import io.gpuflux.samples.kafka.wire.Series;
import java.time.Duration;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Adds each partial to its series' total, and sends on the new total. It never looks at event time, so nothing is late.
 * State that no partial has touched for a while, on the wall clock, is dropped.
 */
final class Merging implements Processor<byte[], byte[], byte[], byte[]> {
    static final String STORE = "totals";
    static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);

    /** A sweep runs inside a transaction, so it takes only so many entries and goes on from there the next time. */
    static final int ENTRIES_IN_A_SWEEP = 10_000;

    private final Duration retention;
    private ProcessorContext<byte[], byte[]> context;
    private KeyValueStore<Bytes, byte[]> store;
    private @Nullable Bytes sweepFrom;

    @SuppressWarnings("NullAway.Init") // Streams calls init first.
    Merging(Duration retention) {
        this.retention = retention;
    }

    @Override
    public void init(ProcessorContext<byte[], byte[]> context) {
        this.context = context;
        store = context.getStateStore(STORE);
        context.schedule(SWEEP_INTERVAL, PunctuationType.WALL_CLOCK_TIME, this::sweep);
    }

    @Override
    public void process(Record<byte[], byte[]> partial) {
        Series series = Series.fromBytes(partial.key());
        Histogram total = Histogram.fromBytes(partial.value());
        long firstOffset = context.recordMetadata().orElseThrow().offset();
        Bytes key = Bytes.wrap(partial.key());
        byte[] stored = store.get(key);
        if (stored != null) {
            MergeState state = MergeState.fromBytes(stored);
            firstOffset = state.firstOffset();
            total = state.total().merge(total);
        }
        store.put(key, new MergeState(firstOffset, context.currentSystemTimeMs(), total).toBytes());
        context.forward(
                partial.withKey(new Instalment(series, firstOffset).toBytes()).withValue(total.toBytes()));
    }

    private void sweep(long now) {
        try (KeyValueIterator<Bytes, byte[]> entries = store.range(sweepFrom, null)) {
            for (int seen = 0; seen < ENTRIES_IN_A_SWEEP && entries.hasNext(); seen++) {
                KeyValue<Bytes, byte[]> entry = entries.next();
                if (now - MergeState.fromBytes(entry.value).updatedMillis() >= retention.toMillis()) {
                    store.delete(entry.key);
                }
            }
            sweepFrom = entries.hasNext() ? entries.peekNextKey() : null;
        }
    }
}
