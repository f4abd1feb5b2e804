import org.jspecify.annotations.NullMarked;

/** GPU-backed operators for Project Reactor. Start from {@link io.gpuflux.GpuOperators}. */
@NullMarked
module io.gpuflux {
    requires transitive io.gpuflux.scheduler;
    requires org.objectweb.asm.tree;

    exports io.gpuflux;
    exports io.gpuflux.histogram;
    exports io.gpuflux.sparse;
}
