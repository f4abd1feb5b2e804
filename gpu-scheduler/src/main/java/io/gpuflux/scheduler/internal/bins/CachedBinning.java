package io.gpuflux.scheduler.internal.bins;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A binning that writes its expression once for each type of sample, when first asked. */
abstract class CachedBinning implements Binning {
    private final Map<Type, Expression> expressions = new ConcurrentHashMap<>();

    @Override
    public final Expression code(Type sample) {
        return expressions.computeIfAbsent(sample, type -> {
            CodeWriter writer = new CodeWriter(type);
            int code = writer.withNonFinite(finiteCode(writer));
            return writer.nodes.build(type.isFloating() ? withShortcut(writer, code) : code, List.of());
        });
    }

    /** Returns the code of a float or a double, by a shorter way for those that have one. */
    int withShortcut(CodeWriter writer, int code) {
        return code;
    }

    /** Writes the code of a finite sample, as an int or a long. Lookups stay within their tables for any sample. */
    abstract int finiteCode(CodeWriter writer);
}
