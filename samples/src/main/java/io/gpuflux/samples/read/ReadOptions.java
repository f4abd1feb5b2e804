package io.gpuflux.samples.read;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns to read, and what settles an ambiguous cell. A flag and a query parameter have the same name. A bad value
 * is an {@link IllegalArgumentException}.
 */
public final class ReadOptions {
    static final String VALUE = "value";
    static final String KEY = "key";
    static final String TIME = "timestamp";

    final Column value;
    final Column key;
    final Column time;
    final boolean hasHeader;
    final Numbers.@Nullable Mark decimal;
    final Timestamps.@Nullable Order dates;
    final Timestamps.@Nullable Unit timeUnit;
    final ZoneId zone;
    final Charset encoding;
    private final Map<String, String> given;
    private final boolean isQuery;

    /** A column that is wanted but not required is read where it exists. */
    record Column(String option, String name, boolean wanted, boolean required) {}

    private ReadOptions(Map<String, String> given, boolean isQuery) {
        this.given = Map.copyOf(given);
        this.isQuery = isQuery;
        value = new Column("column", given.getOrDefault("column", VALUE), true, true);
        key = column("key", KEY);
        time = column("time", TIME);
        hasHeader = given.getOrDefault("no-header", "false").matches("false|0");
        decimal = choice("decimal", Numbers.Mark.class);
        dates = choice("dates", Timestamps.Order.class);
        timeUnit = choice("time-unit", Timestamps.Unit.class);
        zone = given.containsKey("zone")
                ? parse("zone", ZoneId::of, "a zone such as Europe/Paris or +02:00")
                : ZoneOffset.UTC;
        encoding = given.containsKey("encoding")
                ? parse("encoding", Charset::forName, "an encoding such as windows-1252")
                : StandardCharsets.UTF_8;
    }

    /** Takes a command's flags, named without their dashes. Keys and times are read only if asked for. */
    public static ReadOptions ofFlags(Map<String, String> flags) {
        return new ReadOptions(flags, false);
    }

    /** Takes a request's parameters. The columns {@code key} and {@code timestamp} are read where they exist. */
    public static ReadOptions ofQuery(Map<String, String> parameters) {
        return new ReadOptions(parameters, true);
    }

    /** Reads an option's value as a cell of times would be read, and so in the same zone. */
    public ZonedDateTime readTime(String option, String text) {
        try {
            return Instant.ofEpochMilli(new Timestamps(this, Tally.lenient()).parse(text, 0))
                    .atZone(zone);
        } catch (BadInput e) {
            throw new IllegalArgumentException(spell(option, "") + ": " + e.getMessage(), e);
        }
    }

    /** Writes an option as this user would type it. */
    String spell(String option, String value) {
        return (isQuery ? "?" : "--") + option + (value.isEmpty() ? "" : (isQuery ? "=" : " ") + value);
    }

    private Column column(String option, String usualName) {
        boolean asked = given.containsKey(option);
        return new Column(option, given.getOrDefault(option, usualName), asked || isQuery, asked);
    }

    private <E extends Enum<E>> @Nullable E choice(String option, Class<E> type) {
        String words = Stream.of(type.getEnumConstants())
                .map(choice -> choice.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .collect(Collectors.joining(" or "));
        return given.containsKey(option)
                ? parse(
                        option,
                        word -> Enum.valueOf(type, word.toUpperCase(Locale.ROOT).replace('-', '_')),
                        words)
                : null;
    }

    private <T> T parse(String option, Function<String, T> parser, String wanted) {
        String text = given.getOrDefault(option, "");
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new IllegalArgumentException(spell(option, BadInput.quote(text)) + " is unknown; use " + wanted, e);
        }
    }
}
