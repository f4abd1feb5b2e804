package io.gpuflux.internal.io;

import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.io.Reader;
import java.util.List;

/** Takes the arrays of {@link Samples} by reference. Only the values go to a device. */
public record SamplesInlet<K>() implements Inlet<Samples<K>> {
    @Override
    public Format format() {
        return new Format(Kind.ARRAYS, List.of(Element.DOUBLE), Kept.LABELS);
    }

    @Override
    public Reader<Samples<K>> open(Feed feed) {
        return samples -> {
            SampleColumns<K> columns = (SampleColumns<K>) samples;
            columns.requireKeys();
            return feed.addArrays(new Object[] {columns.values}, samples.size(), samples, columns.labels);
        };
    }
}
