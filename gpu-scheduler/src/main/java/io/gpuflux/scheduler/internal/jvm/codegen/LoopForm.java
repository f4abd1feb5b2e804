package io.gpuflux.scheduler.internal.jvm.codegen;

/** The ways to lower a body. All give the same bits. */
public enum LoopForm {
    /** As few loops as possible, in which a branch that is not taken costs nothing. */
    SCALAR,
    /** Small loops with no branch, over arrays of one type, which the C2 compiler vectorises by itself. */
    AUTO_VECTORISED,
    /** Larger loops with no branch, written with {@code jdk.incubator.vector}. */
    VECTOR_API;

    /** Returns the form that is likely to be fastest on this JVM. */
    public static LoopForm best() {
        // HotSpot says this much about its compilers without the management modules, which are slow to load.
        String mode = System.getProperty("java.vm.info", "");
        if (mode.contains("emulated-client") || mode.contains("interpreted mode")) {
            return SCALAR;
        }
        return VectorApi.isPresent() ? VECTOR_API : AUTO_VECTORISED;
    }

    /** Says what runs on a JVM whose best form this is, why, and what would be faster. */
    public String explanation() {
        return switch (this) {
            case SCALAR ->
                "scalar loops, since the C2 compiler is off; start Java without -XX:TieredStopAtLevel or -Xint for vectors";
            case AUTO_VECTORISED ->
                "small loops that the JIT vectorises, since the Vector API is absent; start Java with --add-modules "
                        + VectorApi.MODULE + " for faster ones";
            case VECTOR_API -> "Vector API loops, since " + VectorApi.MODULE + " is present";
        };
    }
}
