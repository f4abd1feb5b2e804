package io.gpuflux.histogram;

import io.gpuflux.internal.window.CheckpointValue;
import java.util.List;

/**
 * The counts that a stream has added since its last checkpoint, and how much of the stream is now counted. Immutable,
 * and equal to another if all its parts are.
 *
 * <p>This checkpoint and those before it hold each of the first {@link #covered} samples exactly once, and no other
 * sample. Store the counts and acknowledge that much input in one atomic step, and a restart neither loses nor repeats
 * a sample.
 *
 * @param <K> the type of the keys
 */
public sealed interface Checkpoint<K> permits CheckpointValue {
    /**
     * Returns the new counts of each event-time window that has any, unmodifiable and ascending by start. Any window
     * may come again in a later checkpoint, and its parts {@linkplain Histogram#merge merge} exactly. No sample is left
     * out or moved: {@link Windowed#late} and {@link Windowed#ahead} are 0, and {@link KeyedHistograms#other} is empty.
     */
    List<Windowed<KeyedHistograms<K>>> windows();

    /**
     * Returns how many samples have been counted since the subscription began. It never falls inside a {@link Samples}
     * block. After {@code pack}, it is the number of items.
     */
    long covered();
}
