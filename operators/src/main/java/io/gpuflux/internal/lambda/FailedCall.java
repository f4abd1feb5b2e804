package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Check;

/** Stands for what a method of an item threw on the host. An expression knows only that it did. */
public final class FailedCall extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient ItemPath.Call call;

    /** The thrower of the checks that say where Java makes a call. */
    public record At(ItemPath.Call call) implements Check.Thrower {
        @Override
        public RuntimeException exception(long[] details) {
            return new FailedCall(call);
        }
    }

    private FailedCall(ItemPath.Call call) {
        super(call + " failed");
        this.call = call;
    }

    public ItemPath.Call call() {
        return call;
    }
}
