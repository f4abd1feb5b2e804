package io.gpuflux.scheduler.internal.jvm.codegen;

import java.util.List;

/** The scheduled nodes that one loop computes, in order. */
record Group(List<Integer> members, LoopCode.Kind kind) {}
