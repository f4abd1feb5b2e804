package io.gpuflux.scheduler.internal.kernels;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sources written last, so that a pipeline which is assembled for each request is not written out each time. */
final class Sources {
    private static final int MOST = 128;

    private final Map<SourceWriter.Key, Source> recent = new LinkedHashMap<>(MOST, 0.75f, true);

    Source get(SourceWriter.Key key) {
        Source source = recall(key);
        return source != null ? source : remember(key, SourceWriter.write(key));
    }

    private synchronized @Nullable Source recall(SourceWriter.Key key) {
        return recent.get(key);
    }

    private synchronized Source remember(SourceWriter.Key key, Source source) {
        recent.put(key, source);
        if (recent.size() > MOST) {
            recent.remove(recent.keySet().iterator().next());
        }
        return source;
    }
}
