import org.jspecify.annotations.NullMarked;

/** The scheduler behind gpuflux's operators: devices, their queues and their kernels. */
@NullMarked
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.gpuflux.scheduler {
    requires transitive org.jspecify;
    requires transitive org.reactivestreams;
    requires transitive reactor.core;
    requires static com.google.errorprone.annotations;
    requires static micrometer.core;
    requires com.sun.jna;
    requires jocl;
    requires org.objectweb.asm;

    exports io.gpuflux.scheduler;
    exports io.gpuflux.scheduler.micrometer;
    exports io.gpuflux.scheduler.internal.backend to
            io.gpuflux;
    exports io.gpuflux.scheduler.internal.bins to
            io.gpuflux;
    exports io.gpuflux.scheduler.internal.dispatch to
            io.gpuflux;
    exports io.gpuflux.scheduler.internal.expr to
            io.gpuflux;
    exports io.gpuflux.scheduler.internal.math to
            io.gpuflux;
    exports io.gpuflux.scheduler.internal.plan to
            io.gpuflux;
    exports io.gpuflux.scheduler.internal.support to
            io.gpuflux;
}
