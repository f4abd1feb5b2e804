package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The helpers that are written out in this package's resources.
 *
 * <p>Each stands under a heading such as {@code //: floor ceil (float double)}, which gives the names that it defines
 * and the types that it serves. Its holes are {@code name}; {@code T}, the type at the width; {@code I} and {@code U},
 * the signed and unsigned integers of that size and width; {@code bits}, the size of a lane; {@code width}; and
 * {@code n}, the width as it ends a type's name.
 */
final class HelperDefinitions {
    private static final Pattern SECTION = Pattern.compile("(?ms)^//: ([\\w ]+) \\(([a-z ]+)\\)\n(.*?)(?=^//: |\\z)");
    private static final Map<Key, ClTemplate> TEMPLATES = read("integer.cl", "floating.cl", "cast.cl");

    private record Key(String name, String type) {}

    private HelperDefinitions() {}

    static String define(Helper helper) {
        Type type = helper.type();
        ClTemplate template = TEMPLATES.get(new Key(helper.name(), type.keyword()));
        if (template == null) {
            throw new IllegalStateException(helper.name() + " is not defined for " + type.keyword());
        }
        String integer = ClTypes.name(ClTypes.integer(type), helper.width());
        return template.fill(Map.of(
                "name",
                helper.name(),
                "T",
                ClTypes.name(type, helper.width()),
                "I",
                integer,
                "U",
                "u" + integer,
                "bits",
                ClTypes.bits(type),
                "width",
                helper.width(),
                "n",
                ClTypes.suffix(helper.width())));
    }

    private static Map<Key, ClTemplate> read(String... resources) {
        Map<Key, ClTemplate> templates = new HashMap<>();
        for (String resource : resources) {
            Matcher section = SECTION.matcher(ClTemplate.read(HelperDefinitions.class, resource));
            while (section.find()) {
                ClTemplate template = new ClTemplate(resource, section.group(3));
                for (String name : List.of(section.group(1).split(" "))) {
                    for (String type : List.of(section.group(2).split(" "))) {
                        templates.put(new Key(name, type), template);
                    }
                }
            }
        }
        return Map.copyOf(templates);
    }
}
