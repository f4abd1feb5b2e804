package io.gpuflux.scheduler.internal.bins;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A binning that writes its expression once for each type of sample, when first asked. */
abstract class CachedBinning implements Binning {
    private final Map<Type, Expression> expressions = new ConcurrentHashMap<>();
    private final int codeLimit;
    private final int likelySpan;

    CachedBinning(int codeLimit, int likelySpan) {
        this.codeLimit = codeLimit;
        this.likelySpan = likelySpan;
    }

    @Override
    public final int codeLimit() {
        return codeLimit;
    }

    @Override
    public final int likelySpan() {
        return likelySpan;
    }

    @Override
    public final Expression code(Type sample) {
        return expressions.computeIfAbsent(sample, type -> {
            BinningWriter writer = new BinningWriter(type);
            return writer.nodes.build(write(writer), List.of());
        });
    }

    /** Writes a sample's code. Lookups stay within their tables for any sample. */
    abstract int write(BinningWriter writer);
}
