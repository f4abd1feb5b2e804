package io.gpuflux.scheduler.internal.expr;

/** Where the operators can read some data again, if it may change while a stream runs. Back ends never look inside. */
public interface Origin {}
