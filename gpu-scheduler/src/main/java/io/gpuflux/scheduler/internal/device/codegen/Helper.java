package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A function of the {@link HelperLibrary}. C has no overloading, so its identifier spells all three parts: {@code
 * gf_abs_double8}.
 *
 * @param type the type of its first parameter
 */
record Helper(String name, Type type, int width) {
    private static final Pattern IDENTIFIER = Pattern.compile("\\bgf_(\\w+)_(int|long|float|double)(\\d*)\\b");

    /** Returns the helpers that some code names. */
    static List<Helper> namedIn(String code) {
        return IDENTIFIER.matcher(code).results().map(Helper::parse).toList();
    }

    private static Helper parse(MatchResult identifier) {
        return new Helper(
                identifier.group(1),
                Type.valueOf(identifier.group(2).toUpperCase(Locale.ROOT)),
                identifier.group(3).isEmpty() ? 1 : Integer.parseInt(identifier.group(3)));
    }

    String identifier() {
        return "gf_" + name + "_" + ClTypes.name(type, width);
    }
}
