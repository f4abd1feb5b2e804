package io.gpuflux.internal.io;

import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.util.List;

/** Takes the arrays of {@link Samples} by reference. Only the values go to a device. */
public record SamplesInlet<K>() implements Inlet<Samples<K>> {
    static Format format(Kind kind) {
        return new Format(kind, List.of(Element.DOUBLE), List.of(Element.LONG), true);
    }

    @Override
    public Format format() {
        return format(Kind.ARRAYS);
    }

    @Override
    public Reader<Samples<K>> open(Feed feed) {
        return samples -> {
            SampleColumns<K> columns = (SampleColumns<K>) samples;
            columns.requireKeys();
            return feed.addArrays(columns.columns(), samples.size());
        };
    }
}
