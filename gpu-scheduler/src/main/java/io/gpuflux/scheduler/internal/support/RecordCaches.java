package io.gpuflux.scheduler.internal.support;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.runtime.ObjectMethods;
import java.util.List;

/**
 * Java 17 links each record's {@code equals}, {@code hashCode} and {@code toString} through static method handles, which
 * remember the last type that they were adapted to. That keeps its class loader until another record is linked.
 */
public final class RecordCaches {
    private RecordCaches() {}

    /** Links those methods for a type of the JDK's, unless our class loader is one that never goes anyway. */
    public static void clear() {
        if (ClassLoader.getSystemClassLoader().equals(RecordCaches.class.getClassLoader())) {
            return;
        }
        MethodHandles.Lookup lookup = MethodHandles.publicLookup();
        try {
            MethodHandle getter = lookup.findVirtual(String.class, "strip", MethodType.methodType(String.class));
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(lookup, method, MethodHandle.class, String.class, "strip", getter);
            }
        } catch (Throwable refused) {
            // A later Java that takes only real records has no such caches.
        }
    }
}
