package io.gpuflux.internal.window;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Windowed;
import java.util.List;

/** The one implementation of {@link Checkpoint}. */
public record CheckpointValue<K>(List<Windowed<KeyedHistograms<K>>> windows, long covered) implements Checkpoint<K> {
    @Override
    public String toString() {
        return "Checkpoint[" + windows.size() + " windows, " + covered + " samples covered]";
    }
}
