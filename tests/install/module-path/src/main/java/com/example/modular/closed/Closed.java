package com.example.modular.closed;

import io.gpuflux.function.DoubleMap;

/** A lambda in a package that the module does not open. */
public final class Closed {
    public static final DoubleMap HALF = x -> x / 2;

    private Closed() {}
}
