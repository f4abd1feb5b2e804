package io.gpuflux.scheduler.internal.device.codegen;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** OpenCL C with holes, each written <code>${name}</code>. */
public final class ClTemplate {
    private static final Pattern HOLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final Pattern START_OF_LATER_LINE = Pattern.compile("\n(?=.)");
    private static final Map<Resource, ClTemplate> LOADED = new ConcurrentHashMap<>();

    private record Resource(Class<?> anchor, String name) {}

    private final String name;
    private final String text;

    ClTemplate(String name, String text) {
        this.name = name;
        this.text = text;
    }

    /** Returns the template in a resource that lies beside a class. Each is read once. */
    public static ClTemplate load(Class<?> anchor, String resourceName) {
        return LOADED.computeIfAbsent(
                new Resource(anchor, resourceName),
                resource -> new ClTemplate(resourceName, read(anchor, resourceName)));
    }

    static String read(Class<?> anchor, String resourceName) {
        try (InputStream in = anchor.getResourceAsStream(resourceName)) {
            if (in == null) {
                throw new IllegalStateException("No resource " + resourceName + " lies beside " + anchor.getName());
            }
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + resourceName, e);
        }
    }

    /**
     * Fills every hole with the text of its value. The later lines of a value are indented like the hole's line, and
     * its closing line break is dropped.
     *
     * @throws IllegalStateException if a hole has no value
     */
    public String fill(Map<String, ?> values) {
        return HOLE.matcher(text).replaceAll(hole -> Matcher.quoteReplacement(filling(hole, values)));
    }

    private String filling(MatchResult hole, Map<String, ?> values) {
        Object value = values.get(hole.group(1));
        if (value == null) {
            throw new IllegalStateException(name + " has no value for " + hole.group());
        }
        String lines = value.toString();
        if (lines.indexOf('\n') < 0) {
            return lines;
        }
        String before = text.substring(text.lastIndexOf('\n', hole.start()) + 1, hole.start());
        String indent = " ".repeat(before.length() - before.stripLeading().length());
        return START_OF_LATER_LINE.matcher(lines.stripTrailing()).replaceAll("\n" + indent);
    }
}
