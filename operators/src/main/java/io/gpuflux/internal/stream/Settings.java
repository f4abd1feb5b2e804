package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import java.util.OptionalInt;

/**
 * What operators must have in common to fuse.
 *
 * @param maxValues the most values in a batch; empty to suit the devices
 * @param inline whether a small batch may run, and be emitted, on the thread that completed it
 */
public record Settings(Engine engine, OptionalInt maxValues, long maxDelayNanos, Tuning tuning, boolean inline) {}
