package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.Objects;
import java.util.Optional;

/**
 * The classes of the Vector API, found by name. The module is incubating, so code that was compiled against it would
 * need a flag to load at all.
 */
final class VectorApi {
    static final String MODULE = "jdk.incubator.vector";

    /** The widest vector that is used. */
    static final int MOST_BYTES = 64;

    private static final Optional<Module> FOUND = ModuleLayer.boot().findModule(MODULE);

    static {
        FOUND.ifPresent(VectorApi.class.getModule()::addReads);
    }

    private VectorApi() {}

    static boolean isPresent() {
        return FOUND.isPresent();
    }

    /** Returns a class of the module by its simple name. */
    static Class<?> type(String name) {
        return Objects.requireNonNull(Class.forName(FOUND.orElseThrow(), MODULE + "." + name), name);
    }

    /** Returns the class of the vectors of a numeric type. */
    static Class<?> vector(Type type) {
        return type(capitalised(type) + "Vector");
    }

    static String capitalised(Type type) {
        return type.name().charAt(0) + type.keyword().substring(1);
    }

    /** Pushes the species of a type's vectors with so many lanes. */
    static void species(Assembler<?> code, Type type, int lanes) {
        code.getStatic(vector(type), "SPECIES_" + lanes * Element.of(type).bytes() * Byte.SIZE);
    }

    /**
     * Pushes a vector that a loop carries. C2 forgets its class, and would guess it from a profile that all species share; a
     * wrong guess boxes it. A cast to the species' own class tells it again, and costs nothing.
     */
    static void loadCarried(Assembler<?> code, Assembler.Local vector, Type type, int lanes) {
        species(code, type, lanes);
        code.call(type("VectorSpecies"), "vectorType");
        code.load(vector);
        code.call(Class.class, "cast", Object.class);
        code.cast(vector.type());
    }

    /** Returns the lanes of a type in the widest vector that the processor has for every type, up to {@link #MOST_BYTES}. */
    static int lanes(Type type) {
        try {
            Object shape = type("VectorShape").getMethod("preferredShape").invoke(null);
            int bytes = (int) type("VectorShape").getMethod("vectorBitSize").invoke(shape) / Byte.SIZE;
            return Math.min(MOST_BYTES, Integer.highestOneBit(bytes))
                    / Element.of(type).bytes();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The Vector API is not as expected", e);
        }
    }
}
