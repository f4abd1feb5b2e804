package io.gpuflux.internal.lambda;

import java.util.function.Function;

/** Stands for what a lambda throws on an item, until the host, which has the item, asks for the real exception. */
public final class ThrownOnItem extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Function<Object, Throwable> thrower;

    ThrownOnItem(Function<Object, Throwable> thrower) {
        super("A lambda threw on an item");
        this.thrower = thrower;
    }

    public Throwable on(Object item) {
        return thrower.apply(item);
    }
}
