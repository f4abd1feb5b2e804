package io.gpuflux.samples.read;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which columns to read, and what settles an ambiguous cell. A flag and a query parameter have the same name. */
public final class ReadOptions {
    static final String KEY = "key";
    static final String TIME = "timestamp";

    private final Map<String, String> given;
    private final String spelling;
    private final Column value;
    private final Column key;
    private final Column time;
    private final Numbers.@Nullable Mark decimal;
    private final Timestamps.@Nullable Order dates;
    private final Timestamps.@Nullable Unit timeUnit;
    private final ZoneId zone;
    private final Charset encoding;

    /** A column by name; one with a null name is not read. */
    record Column(@Nullable String name, boolean required) {}

    private ReadOptions(Map<String, String> given, String spelling, @Nullable String key, @Nullable String time) {
        this.given = Map.copyOf(given);
        this.spelling = spelling;
        this.value = new Column(given.getOrDefault("column", "value"), true);
        this.key = new Column(given.getOrDefault("key", key), given.containsKey("key"));
        this.time = new Column(given.getOrDefault("time", time), given.containsKey("time"));
        decimal = choice("decimal", Numbers.Mark.values());
        dates = choice("dates", Timestamps.Order.values());
        timeUnit = choice("time-unit", Timestamps.Unit.values());
        try {
            zone = given.containsKey("zone") ? ZoneId.of(given.get("zone")) : ZoneOffset.UTC;
        } catch (DateTimeException e) {
            throw unknown("zone", "a zone such as Europe/Paris or +02:00");
        }
        try {
            encoding = given.containsKey("encoding") ? Charset.forName(given.get("encoding")) : StandardCharsets.UTF_8;
        } catch (IllegalArgumentException e) {
            throw unknown("encoding", "an encoding such as windows-1252");
        }
    }

    /**
     * Takes a command's flags, named without their dashes. Keys and times are read only if asked for.
     *
     * @throws IllegalArgumentException for a bad value
     */
    public static ReadOptions ofFlags(Map<String, String> flags) {
        return new ReadOptions(flags, "--%s %s", null, null);
    }

    /**
     * Takes a request's parameters. The columns {@code key} and {@code timestamp} are read where they exist.
     *
     * @throws IllegalArgumentException for a bad value
     */
    public static ReadOptions ofQuery(Map<String, String> parameters) {
        return new ReadOptions(parameters, "?%s=%s", KEY, TIME);
    }

    /** Writes an option as this user would type it. */
    String spell(String option, String value) {
        return String.format(Locale.ROOT, spelling, option, value);
    }

    Column value() {
        return value;
    }

    Column key() {
        return key;
    }

    Column time() {
        return time;
    }

    Numbers.@Nullable Mark decimal() {
        return decimal;
    }

    Timestamps.@Nullable Order dates() {
        return dates;
    }

    Timestamps.@Nullable Unit timeUnit() {
        return timeUnit;
    }

    ZoneId zone() {
        return zone;
    }

    Charset encoding() {
        return encoding;
    }

    private <E extends Enum<E>> @Nullable E choice(String option, E[] choices) {
        if (!given.containsKey(option)) {
            return null;
        }
        return Arrays.stream(choices)
                .filter(choice -> word(choice).equalsIgnoreCase(given.get(option)))
                .findAny()
                .orElseThrow(() -> unknown(
                        option, Arrays.stream(choices).map(ReadOptions::word).collect(Collectors.joining(" or "))));
    }

    private static String word(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private IllegalArgumentException unknown(String option, String wanted) {
        return new IllegalArgumentException(
                spell(option, BadInput.quote(given.getOrDefault(option, ""))) + " is unknown; use " + wanted);
    }
}
