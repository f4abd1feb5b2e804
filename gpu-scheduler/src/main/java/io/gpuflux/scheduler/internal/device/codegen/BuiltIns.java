package io.gpuflux.scheduler.internal.device.codegen;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Defines the helpers named {@code device_NAME}, which call the device's own function of that name so that the result
 * depends on the arguments alone. A driver may have other code for each width, so wider vectors are halved and narrower
 * ones doubled until they have the one width that is ever called.
 */
final class BuiltIns {
    private static final String PREFIX = "device_";
    private static final Set<String> BINARY = Set.of("atan2", "hypot", "fmod", "remainder");

    // A vector form may choose one argument reduction for all lanes, as PoCL's do for floats. Only huge angles pay.
    private static final Set<String> LANE_BY_LANE = Set.of("sin", "cos", "tan");

    private final int width;

    BuiltIns(int width) {
        this.width = width;
    }

    static boolean defines(Helper helper) {
        return helper.name().startsWith(PREFIX);
    }

    String define(Helper helper) {
        String function = helper.name().substring(PREFIX.length());
        List<String> parameters = BINARY.contains(function) ? List.of("a", "b") : List.of("a");
        String type = ClTypes.name(helper.type(), helper.width());
        return ClTemplate.load(BuiltIns.class, "built-in.cl")
                .fill(Map.of(
                        "T", type,
                        "identifier", helper.identifier(),
                        "parameters", each(parameters, parameter -> type + " " + parameter),
                        "body", body(helper, function, parameters)));
    }

    private String body(Helper helper, String function, List<String> parameters) {
        int called = LANE_BY_LANE.contains(function) ? 1 : width;
        String type = ClTypes.name(helper.type(), helper.width());
        if (helper.width() > called) {
            String half = helper.at(helper.width() / 2).identifier();
            return "return (%s)(%s(%s), %s(%s));"
                    .formatted(type, half, each(parameters, p -> p + ".lo"), half, each(parameters, p -> p + ".hi"));
        }
        if (helper.width() < called) {
            Helper twice = helper.at(helper.width() * 2);
            String wider = ClTypes.name(twice.type(), twice.width());
            return "return %s(%s).lo;"
                    .formatted(twice.identifier(), each(parameters, p -> "(%s)(%s, %s)".formatted(wider, p, p)));
        }
        // A compiler that knew an argument could work the call out in its own way, to other bits.
        return "volatile %s %s;\nreturn %s(%s);"
                .formatted(
                        type,
                        each(parameters, p -> "hidden_" + p + " = " + p),
                        function,
                        each(parameters, p -> "hidden_" + p));
    }

    private static String each(List<String> parameters, UnaryOperator<String> text) {
        return parameters.stream().map(text).collect(Collectors.joining(", "));
    }
}
