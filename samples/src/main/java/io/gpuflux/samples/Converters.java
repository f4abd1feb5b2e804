package io.gpuflux.samples;

import io.gpuflux.histogram.Bins;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of flags. */
final class Converters {
    private Converters() {}

    static final class EvenBins implements ITypeConverter<Bins> {
        @Override
        public Bins convert(String text) {
            String[] parts = text.split(",", -1);
            try {
                if (parts.length != 3) {
                    throw new NumberFormatException();
                }
                return Bins.even(
                        Double.parseDouble(parts[0]), Double.parseDouble(parts[1]), Integer.parseInt(parts[2].strip()));
            } catch (NumberFormatException e) {
                throw new TypeConversionException("'" + text + "' is not LOWER,UPPER,N, as in 0,100,20");
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    static final class Scale implements ITypeConverter<Bins> {
        @Override
        public Bins convert(String text) {
            try {
                return Bins.exponential(Integer.parseInt(text));
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException("'" + text + "' is not a whole number from -10 to 10");
            }
        }
    }

    static final class Span implements ITypeConverter<Duration> {
        private static final Pattern FORM = Pattern.compile("(\\d{1,9}) ?([a-z]+)");
        private static final Map<String, Long> MILLIS =
                Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

        @Override
        public Duration convert(String text) {
            Matcher span = FORM.matcher(text);
            Long unit = span.matches() ? MILLIS.get(span.group(2)) : null;
            if (unit == null) {
                throw new TypeConversionException("'" + text + "' is not a duration such as 500ms, 10s, 5m, 1h or 7d");
            }
            return Duration.ofMillis(Long.parseLong(span.group(1)) * unit);
        }
    }
}
