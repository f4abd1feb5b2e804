package io.gpuflux.samples.kafka.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One broker on loopback for all the tests, which stops when the last has run. */
public final class SharedBroker implements BeforeAllCallback {
    private String address;

    @Override
    public void beforeAll(ExtensionContext context) {
        address = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(SharedBroker.class, key -> start(), Sandbox.class)
                .cluster()
                .bootstrap();
    }

    /** Returns a deployment with names of its own. */
    public Sandbox sandbox(Map<String, String> settings) throws IOException {
        return Sandbox.open(Optional.of(address), settings, () -> false);
    }

    private static Sandbox start() {
        try {
            return Sandbox.open(Optional.empty(), Map.of(), () -> false);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }
}
