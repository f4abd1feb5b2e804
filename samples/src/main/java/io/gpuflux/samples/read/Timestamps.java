package io.gpuflux.samples.read;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one column's times. A column has one order of day and month, which the first day above 12 shows. */
final class Timestamps {
    private static final String CLOCK = "(?:(?:T|,? +|:|_)(?<hour>\\d\\d?):(?<minute>\\d\\d)"
            + "(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)? ?(?<half>[AP]M)?"
            + " ?(?<utc>Z|UTC|GMT)?(?<offset>[+-]\\d\\d?(?::?\\d\\d)?)?(?: UTC|\\[(?<zone>[\\w/+:-]+)])?)?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
    private static final String YEAR = "(?<year>\\d{4}|\\d\\d)";
    private static final Pattern EITHER_ORDER = date("(?<a>\\d\\d?)(?<mark>[-/.])(?<b>\\d\\d?)\\k<mark>" + YEAR);
    private static final List<Pattern> ONE_ORDER = List.of(
            date("(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)"),
            date(WEEKDAY + "(?<day>\\d\\d?)[-/ ](?<month>[a-z]{3,9})\\.?[-/ ]" + YEAR),
            date(WEEKDAY + "(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?),? (?<year>\\d{4})"));
    private static final Pattern COMPACT = Pattern.compile("^(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)");
    private static final Pattern DIGITS_OF_A_DATE =
            Pattern.compile("(199\\d|20\\d\\d)(0[1-9]|1[0-2])([0-2]\\d|3[01])(([01]\\d|2[0-3])([0-5]\\d){0,2})?");
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}(?:[.,]\\d{1,20})?(?:[eE]\\+?\\d\\d?)?");
    private static final LocalDateTime SPREADSHEET_EPOCH = LocalDateTime.of(1899, 12, 30, 0, 0);
    // Any two times are less than the longest lateness of a window apart.
    private static final long FIRST = Instant.parse("1600-01-01T00:00:00Z").toEpochMilli();
    private static final long END = Instant.parse("2500-01-01T00:00:00Z").toEpochMilli();
    // From 1973 to 2199, the units' ranges do not overlap.
    private static final double FIRST_GUESSED = 1e11;
    private static final double END_GUESSED = 7.25e12;

    private final ReadOptions options;
    private @Nullable Order order;
    private boolean hasCounts;

    enum Order {
        DAY_FIRST,
        MONTH_FIRST,
        YEAR_FIRST
    }

    enum Unit {
        S(1e3),
        MS(1),
        US(1e-3),
        NS(1e-6),
        EXCEL(86_400_000);

        private final double millis;

        Unit(double millis) {
            this.millis = millis;
        }
    }

    Timestamps(ReadOptions options) {
        this.options = options;
        order = options.dates();
    }

    /** Says whether the cell is one like 01/02/2024, whose meaning a later cell may show. */
    boolean isUnsettled(String cell) {
        if (order != null) {
            return false;
        }
        Matcher date = EITHER_ORDER.matcher(spaced(cell));
        return date.matches()
                && orderOf(date) == null
                && (number(date, "a") != number(date, "b") || mayStartWithYear(date));
    }

    /** Says whether only an option could tell what the cell means. */
    boolean isAmbiguous(String cell) {
        if (!NUMBER.matcher(cell).matches()) {
            return isUnsettled(cell);
        }
        return unitOf(cell) == null
                && !(order == Order.YEAR_FIRST && DIGITS_OF_A_DATE.matcher(cell).matches());
    }

    void learn(String cell) {
        if (order == null) {
            Matcher date = EITHER_ORDER.matcher(spaced(cell));
            order = date.matches() ? orderOf(date) : null;
        }
    }

    long parse(String cell, long line) {
        try {
            long millis = NUMBER.matcher(cell).matches() ? ofNumber(cell, line) : ofText(cell, line);
            if (millis < FIRST || millis >= END) {
                throw new BadInput(line, BadInput.quote(cell) + " is not a time between the years 1600 and 2500");
            }
            return millis;
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadInput(line, BadInput.quote(cell) + " is not a time: " + e.getMessage());
        }
    }

    private long ofNumber(String cell, long line) {
        Unit unit = unitOf(cell);
        if (unit == null && DIGITS_OF_A_DATE.matcher(cell).matches()) {
            return ofDigits(cell, line);
        } else if (unit == null) {
            throw new BadInput(
                    line,
                    "the unit of the time " + BadInput.quote(cell) + " is not clear; give it with "
                            + options.spell("time-unit", "s")
                            + ", ms, us or ns since 1970, or excel for a spreadsheet's days");
        }
        hasCounts = true;
        BigDecimal count = new BigDecimal(cell.replace(',', '.'));
        // A fraction of a day cannot hold a whole second exactly, so it is rounded.
        long millis = count.multiply(BigDecimal.valueOf(unit.millis))
                .setScale(0, unit == Unit.EXCEL ? RoundingMode.HALF_UP : RoundingMode.FLOOR)
                .longValueExact();
        return unit == Unit.EXCEL ? millis(SPREADSHEET_EPOCH.plus(millis, ChronoUnit.MILLIS), options.zone()) : millis;
    }

    private long ofDigits(String cell, long line) {
        if (order != Order.YEAR_FIRST) {
            throw new BadInput(
                    line,
                    BadInput.quote(cell) + " may be a date or a count since 1970; say which with "
                            + options.spell("dates", "year-first") + " or " + options.spell("time-unit", "UNIT"));
        }
        String toTheSecond = (cell + "000000").substring(0, 14);
        return ofText(toTheSecond.substring(0, 8) + 'T' + toTheSecond.substring(8), line);
    }

    private @Nullable Unit unitOf(String number) {
        if (options.timeUnit() != null) {
            return options.timeUnit();
        }
        // 202401311305 is also milliseconds in 1976, and 2024013113 seconds in 2034.
        if (!hasCounts && DIGITS_OF_A_DATE.matcher(number).matches()) {
            return null;
        }
        double count = Double.parseDouble(number.replace(',', '.'));
        for (Unit unit : List.of(Unit.S, Unit.MS, Unit.US, Unit.NS)) {
            if (count * unit.millis >= FIRST_GUESSED && count * unit.millis < END_GUESSED) {
                return unit;
            }
        }
        return null;
    }

    private long ofText(String cell, long line) {
        String text = COMPACT.matcher(spaced(cell)).replaceFirst("$1-$2-$3T$4:$5:$6");
        for (Pattern form : ONE_ORDER) {
            Matcher date = form.matcher(text);
            if (date.matches()) {
                return millis(date, date.group("year"), month(date.group("month")), number(date, "day"));
            }
        }
        Matcher date = EITHER_ORDER.matcher(text);
        if (!date.matches()) {
            throw new BadInput(line, BadInput.quote(cell) + " is not a time such as 2024-01-31 12:00:00 or 1706702400");
        }
        learn(cell);
        if (isUnsettled(cell)) {
            boolean year = mayStartWithYear(date);
            throw new BadInput(
                    line,
                    BadInput.quote(cell) + " may have " + (year ? "the year, " : "")
                            + "the day or the month first; say which with "
                            + (year ? options.spell("dates", "year-first") + ", " : "")
                            + options.spell("dates", "day-first") + " or " + options.spell("dates", "month-first"));
        }
        if (order == Order.YEAR_FIRST) {
            return millis(date, date.group("a"), number(date, "b"), number(date, "year"));
        }
        return order == Order.MONTH_FIRST
                ? millis(date, date.group("year"), number(date, "a"), number(date, "b"))
                : millis(date, date.group("year"), number(date, "b"), number(date, "a"));
    }

    /** With dashes, 24-01-31 is as likely to be ISO's order cut short as a day in 2031. */
    private static boolean mayStartWithYear(Matcher date) {
        return date.group("mark").equals("-")
                && date.group("a").length() == 2
                && number(date, "b") <= 12
                && number(date, "year") <= 31;
    }

    private static @Nullable Order orderOf(Matcher date) {
        if (mayStartWithYear(date)) {
            return null;
        }
        if (number(date, "a") > 12 != number(date, "b") > 12) {
            return number(date, "a") > 12 ? Order.DAY_FIRST : Order.MONTH_FIRST;
        }
        // Those who write dots put the day first.
        return date.group("mark").equals(".") ? Order.DAY_FIRST : null;
    }

    private long millis(Matcher date, String yearDigits, int month, int day) {
        int year = Integer.parseInt(yearDigits);
        if (yearDigits.length() == 2) {
            year += year < 70 ? 2000 : 1900;
        }
        int hour = number(date, "hour");
        if (date.group("half") != null && hour <= 12) {
            hour = hour % 12 + (date.group("half").equalsIgnoreCase("PM") ? 12 : 0);
        }
        String fraction = date.group("fraction");
        int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00").substring(0, 3)) * 1_000_000;
        LocalTime time = LocalTime.of(hour, number(date, "minute"), number(date, "second"), nanos);
        return millis(LocalDate.of(year, month, day).atTime(time), zone(date));
    }

    private ZoneId zone(Matcher date) {
        if (date.group("offset") != null) {
            return ZoneOffset.of(date.group("offset").replaceFirst("^([+-])(\\d:)", "$10$2"));
        }
        if (date.group("utc") != null) {
            return ZoneOffset.UTC;
        }
        return date.group("zone") != null ? ZoneId.of(date.group("zone")) : options.zone();
    }

    private static long millis(LocalDateTime time, ZoneId zone) {
        return time.atZone(zone).toInstant().toEpochMilli();
    }

    private static int month(String text) {
        if (Numbers.hasDigit(text)) {
            return Integer.parseInt(text);
        }
        for (Month month : Month.values()) {
            if (month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
                return month.getValue();
            }
        }
        throw new DateTimeException(text + " is not an English month");
    }

    private static int number(Matcher date, String group) {
        String digits = date.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    /** Formatters put no-break spaces before AM and PM. */
    private static String spaced(String cell) {
        return cell.replace('\u202F', ' ').replace('\u00A0', ' ');
    }

    private static Pattern date(String date) {
        return Pattern.compile(date + CLOCK, Pattern.CASE_INSENSITIVE);
    }
}
