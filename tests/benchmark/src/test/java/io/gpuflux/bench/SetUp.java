package io.gpuflux.bench;

import java.util.List;

/** What a JVM is given: an OpenCL runtime, the Vector API, or neither. */
enum SetUp {
    PLAIN("no flag"),
    VECTOR("Vector API", "--add-modules", "jdk.incubator.vector"),
    OPENCL("OpenCL");

    final String label;
    final List<String> flags;

    SetUp(String label, String... flags) {
        this.label = label;
        this.flags = List.of(flags);
    }
}
