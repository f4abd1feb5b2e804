package io.gpuflux.internal.sparse;

import java.io.IOException;
import java.util.Locale;

/** The first line of a Matrix Market file, which says how to read the rest. */
record MarketBanner(boolean coordinate, Field field, Symmetry symmetry) {
    private static final String EXAMPLE = "'%%MatrixMarket matrix coordinate real general'";

    /** What an entry holds after its indexes: how many numbers, and what they are. */
    enum Field {
        PATTERN(0, ""),
        REAL(1, "value"),
        COMPLEX(2, "real part, imaginary part");

        final int words;
        final String meaning;

        Field(int words, String meaning) {
            this.words = words;
            this.meaning = meaning;
        }
    }

    enum Symmetry {
        GENERAL,
        SYMMETRIC,
        SKEW,
        HERMITIAN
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
        Field field = switch (keyword(lines, 3)) {
            case "real", "double", "integer", "unsigned-integer" -> Field.REAL;
            case "pattern" -> Field.PATTERN;
            case "complex" -> Field.COMPLEX;
            default -> throw unsupported(lines, 3, "field", "real, integer, complex or pattern");
        };
        Symmetry symmetry = switch (keyword(lines, 4)) {
            case "general" -> Symmetry.GENERAL;
            case "symmetric" -> Symmetry.SYMMETRIC;
            case "skew-symmetric" -> Symmetry.SKEW;
            case "hermitian" -> Symmetry.HERMITIAN;
            default -> throw unsupported(lines, 4, "symmetry", "general, symmetric, skew-symmetric or hermitian");
        };
        if (field == Field.PATTERN && !coordinate) {
            throw lines.error("a pattern needs the coordinate format");
        }
        return new MarketBanner(coordinate, field, symmetry);
    }

    private static String keyword(MarketLines lines, int word) {
        return lines.word(word).toLowerCase(Locale.ROOT);
    }

    private static IOException unsupported(MarketLines lines, int word, String part, String choices) {
        return lines.error("the " + part + " " + lines.quote(word) + " is not supported; expected " + choices);
    }
}
