package io.gpuflux.scheduler.internal.jvm;

import java.util.List;
import java.util.Map;

/** The loops of a plan's code: those of each body, and of the recurrences, by their bodies' numbers. */
record CompiledPlan(List<CompiledBody> bodies, Map<Integer, CompiledRecurrence> recurrences) {
    /** Whether its loops should read a batch's items themselves, where they can. */
    boolean readsItems() {
        return bodies.size() == 1 && recurrences.isEmpty() && bodies.get(0).readsMostly();
    }
}
