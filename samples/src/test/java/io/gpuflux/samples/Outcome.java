package io.gpuflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** What a command printed, and its exit status. */
public record Outcome(int status, String out, String err) {
    /** Runs a command in this process, on the JVM back end. */
    public static Outcome of(Object... arguments) {
        return on("jvm", arguments);
    }

    public static Outcome on(String backend, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        System.setProperty("gpuflux.backend", backend);
        try {
            int status = Main.commandLine()
                    .setOut(new PrintWriter(out))
                    .setErr(new PrintWriter(err))
                    .execute(Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
            return new Outcome(status, out.toString(), err.toString());
        } finally {
            System.clearProperty("gpuflux.backend");
        }
    }

    public String success() {
        assertThat(err).isEmpty();
        assertThat(status).isZero();
        return out;
    }

    public JsonNode json() throws IOException {
        return new ObjectMapper().readTree(success());
    }

    /** Returns the one line of a failure that printed nothing else. */
    public String failure() {
        assertThat(status).isNotZero();
        assertThat(out).isEmpty();
        assertThat(err).hasLineCount(1).doesNotContain("Exception");
        return err.strip();
    }
}
