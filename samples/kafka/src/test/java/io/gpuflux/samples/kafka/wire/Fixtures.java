package io.gpuflux.samples.kafka.wire;

import io.gpuflux.histogram.Histogram;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Properties;

/** Messages as version 1 wrote them. They are in topics and stores, so every later release must read them. */
public final class Fixtures {
    private Fixtures() {}

    public static byte[] bytes(String name) {
        return HexFormat.of().parseHex(text(name).replace(" ", ""));
    }

    /** Returns a histogram of two samples, 1.5 and 20. */
    public static Histogram histogram() {
        return Histogram.fromBytes(bytes("histogram"));
    }

    static String text(String name) {
        Properties fixtures = new Properties();
        try (InputStream in = Fixtures.class.getResourceAsStream("/version-1.properties")) {
            fixtures.load(in);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
        return fixtures.getProperty(name);
    }
}
