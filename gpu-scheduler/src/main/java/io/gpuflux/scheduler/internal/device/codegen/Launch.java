package io.gpuflux.scheduler.internal.device.codegen;

import java.util.List;

/**
 * A kernel that an epilogue runs after the last pass, on what that has stored.
 *
 * @param arguments those that follow the input, the output and the local memory, which every such kernel takes first
 */
public record Launch(String kernel, long groups, List<Object> arguments) {}
