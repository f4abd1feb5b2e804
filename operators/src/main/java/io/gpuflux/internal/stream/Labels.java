package io.gpuflux.internal.stream;

/** The key and the time of each row of a piece. No back end sees them. The arrays may be longer than the piece. */
@SuppressWarnings("ArrayRecordComponent")
public record Labels(Object[] keys, long[] times) {}
