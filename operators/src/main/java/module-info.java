import org.jspecify.annotations.NullMarked;

/** GPU-backed operators for Project Reactor. Start from {@link io.gpuflux.GpuOperators}. */
@NullMarked
@SuppressWarnings("requires-automatic")
module io.gpuflux {
    requires transitive io.gpuflux.scheduler;
    requires org.objectweb.asm.tree;
    requires static com.google.errorprone.annotations;
    requires static io.opentelemetry.api;
    requires static io.opentelemetry.sdk.common;
    requires static io.opentelemetry.sdk.metrics;
    requires static io.prometheus.metrics.model;
    requires static reactor.blockhound;

    exports io.gpuflux;
    exports io.gpuflux.export;
    exports io.gpuflux.function;
    exports io.gpuflux.histogram;
    exports io.gpuflux.measure;
    exports io.gpuflux.sparse;
}
