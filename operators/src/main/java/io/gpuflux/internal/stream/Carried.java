package io.gpuflux.internal.stream;

/** An item on its way from one chain to the next, with the array that stands for it. The discard hook gets the item. */
public record Carried<T>(T item, Object array) {}
