package io.gpuflux.scheduler.internal.jvm;

import java.util.List;
import java.util.Map;

/** The loops of a plan's code: those of each body, and of the recurrences, by their bodies' numbers. */
record CompiledPlan(List<CompiledBody> bodies, Map<Integer, CompiledRecurrence> recurrences) {}
