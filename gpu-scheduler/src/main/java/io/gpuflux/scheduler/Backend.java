package io.gpuflux.scheduler;

/** Where a scheduler runs batches. */
public enum Backend {
    /**
     * Wherever each batch is measured to be fastest: on an OpenCL device or on the JVM. It works without OpenCL, and
     * carries on when a device fails. A CPU runtime is listed, but nothing is built on it unless {@link
     * GpuScheduler.Builder#devices} names it or the JDK's libjsig is loaded: its compiler can crash the process.
     */
    AUTO,

    /** On GPUs alone. A batch runs on the JVM only to reproduce a lambda's exception. */
    GPU,

    /** On OpenCL devices of any kind, CPUs too. A batch runs on the JVM only to reproduce a lambda's exception. */
    OPENCL,

    /**
     * On the JVM alone. No native code is loaded. Transcendental functions are {@link Math}'s own, unless the builder
     * asks for {@link GpuScheduler.Builder#portableMath portable math}.
     */
    JVM
}
