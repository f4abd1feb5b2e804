package io.gpuflux.bench;

import java.util.Optional;
import java.util.function.Supplier;

/**
 * A contender that has not been made yet, and what its JVM needs.
 *
 * @param usual whether it runs without being asked for by name
 * @param make makes the contender and its data
 */
record Entrant(
        String label, Role role, SetUp setUp, Optional<NativePeer> library, boolean usual, Supplier<Contender> make) {
    enum Role {
        /** These always run. Ratios are against the fastest, and the first gives the results that all must match. */
        BASELINE,
        PEER,
        GPUFLUX
    }

    Entrant(String label, Role role, Supplier<Contender> make) {
        this(label, role, SetUp.PLAIN, Optional.empty(), true, make);
    }

    static Entrant peer(String label, Supplier<Contender> make) {
        return new Entrant(label, Role.PEER, make);
    }

    Entrant in(SetUp other) {
        return new Entrant(label, role, other, library, usual, make);
    }

    Entrant needing(NativePeer needed) {
        return new Entrant(label, role, setUp, Optional.of(needed), usual, make);
    }

    Entrant onRequest() {
        return new Entrant(label, role, setUp, library, false, make);
    }
}
