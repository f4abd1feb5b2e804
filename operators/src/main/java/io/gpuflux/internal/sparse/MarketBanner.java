package io.gpuflux.internal.sparse;

import java.io.IOException;
import java.util.Locale;

/** The first line of a Matrix Market file, which says how to read the rest. */
record MarketBanner(boolean coordinate, boolean pattern, Symmetry symmetry) {
    private static final String EXAMPLE = "'%%MatrixMarket matrix coordinate real general'";

    enum Symmetry {
        GENERAL,
        SYMMETRIC,
        SKEW
    }

    static MarketBanner read(MarketLines lines) throws IOException {
        if (!lines.nextText()) {
            throw lines.error("the file is empty");
        }
        if (!keyword(lines, 0).matches("%%?matrixmarket")) {
            throw lines.error(
                    lines.word(0).indexOf(0) >= 0
                            ? "the file is not plain text; save it as ASCII or UTF-8, and unpack it if it is an archive"
                            : "expected a banner such as " + EXAMPLE + ", but found " + lines.quote(0));
        }
        if (lines.words() != 5) {
            throw lines.error("the banner has " + lines.words() + " words, but needs 5, as in " + EXAMPLE);
        }
        if (!keyword(lines, 1).equals("matrix")) {
            throw unsupported(lines, 1, "object", "matrix");
        }
        boolean coordinate = switch (keyword(lines, 2)) {
            case "coordinate" -> true;
            case "array" -> false;
            default -> throw unsupported(lines, 2, "format", "coordinate or array");
        };
        boolean pattern = switch (keyword(lines, 3)) {
            case "real", "double", "integer", "unsigned-integer" -> false;
            case "pattern" -> true;
            case "complex" -> throw lines.error("complex matrices are not supported");
            default -> throw unsupported(lines, 3, "field", "real, integer or pattern");
        };
        Symmetry symmetry = switch (keyword(lines, 4)) {
            case "general" -> Symmetry.GENERAL;
            // Without an imaginary part, the two mean the same.
            case "symmetric", "hermitian" -> Symmetry.SYMMETRIC;
            case "skew-symmetric" -> Symmetry.SKEW;
            default -> throw unsupported(lines, 4, "symmetry", "general, symmetric or skew-symmetric");
        };
        if (pattern && !coordinate) {
            throw lines.error("a pattern needs the coordinate format");
        }
        return new MarketBanner(coordinate, pattern, symmetry);
    }

    private static String keyword(MarketLines lines, int word) {
        return lines.word(word).toLowerCase(Locale.ROOT);
    }

    private static IOException unsupported(MarketLines lines, int word, String part, String choices) {
        return lines.error("the " + part + " " + lines.quote(word) + " is not supported; expected " + choices);
    }
}
