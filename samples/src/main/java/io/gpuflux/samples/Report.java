package io.gpuflux.samples;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.samples.read.Tally;
import org.jspecify.annotations.Nullable;

/** Prints a file's histograms as they come, and then accounts for its rows. */
sealed interface Report permits TextReport, JsonReport {
    /** Takes null for the window or the key if the file is not split by it. */
    void add(@Nullable Windowed<?> window, @Nullable String key, Histogram histogram);

    void finish(Tally tally, long late);
}
