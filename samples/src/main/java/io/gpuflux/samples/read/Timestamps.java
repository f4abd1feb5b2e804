package io.gpuflux.samples.read;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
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
    private static final LocalDate SPREADSHEET_EPOCH = LocalDate.of(1899, 12, 30);
    // Any two times are less than the longest lateness of a window apart.
    private static final Instant FIRST = Instant.parse("1600-01-01T00:00:00Z");
    private static final Instant END = Instant.parse("2500-01-01T00:00:00Z");
    // From 1973 to 2199, the units' ranges do not overlap.
    private static final double FIRST_GUESSED = 1e11;
    private static final double END_GUESSED = 7.25e12;

    private final ReadOptions options;
    private final Tally tally;
    private @Nullable Order order;
    private boolean hasCounts;

    private record LocalInZone(LocalDateTime local, ZoneId zone) {}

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

    Timestamps(ReadOptions options, Tally tally) {
        this.options = options;
        this.tally = tally;
        order = options.dates;
    }

    /** Says whether the cell is one like 01/02/2024, whose meaning a later cell may show. */
    boolean isUnsettled(String cell) {
        if (order != null) {
            return false;
        }
        Matcher date = EITHER_ORDER.matcher(cell);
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
            Matcher date = EITHER_ORDER.matcher(cell);
            order = date.matches() ? orderOf(date) : null;
        }
    }

    long parse(String cell, long line) {
        try {
            LocalInZone time = NUMBER.matcher(cell).matches() ? ofNumber(cell, line) : ofText(cell, line);
            Instant instant = time.local().atZone(time.zone()).toInstant();
            if (instant.isBefore(FIRST) || !instant.isBefore(END)) {
                throw new BadInput(line, cell, "is not a time between the years 1600 and 2500");
            }
            // A change of clocks gives a time two meanings, or none. Rows may be in any order, so no other settles it.
            ZoneOffsetTransition change = time.zone().getRules().getTransition(time.local());
            if (change != null) {
                tally.warn(
                        line,
                        BadInput.quote(cell) + " is in the " + (change.isGap() ? "skipped" : "repeated") + " hour of "
                                + time.zone() + ", and was taken as " + instant + "; an offset would settle it");
            }
            return instant.toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadInput(line, cell, "is not a time: " + e.getMessage());
        }
    }

    private LocalInZone ofNumber(String cell, long line) {
        Unit unit = unitOf(cell);
        if (unit != null) {
            hasCounts = true;
            BigDecimal millis = new BigDecimal(cell.replace(',', '.')).multiply(BigDecimal.valueOf(unit.millis));
            // A fraction of a day cannot hold a whole second exactly, so it is rounded.
            return unit == Unit.EXCEL
                    ? new LocalInZone(after(SPREADSHEET_EPOCH, millis, RoundingMode.HALF_UP), options.zone)
                    : new LocalInZone(after(LocalDate.EPOCH, millis, RoundingMode.FLOOR), ZoneOffset.UTC);
        } else if (!DIGITS_OF_A_DATE.matcher(cell).matches()) {
            throw new BadInput(
                    line,
                    "the unit of the time " + BadInput.quote(cell) + " is not clear; give it with "
                            + options.spell("time-unit", "s")
                            + ", ms, us or ns since 1970, or excel for a spreadsheet's days");
        } else if (order != Order.YEAR_FIRST) {
            throw new BadInput(
                    line,
                    cell,
                    "may be a date or a count since 1970; say which with " + options.spell("dates", "year-first")
                            + " or " + options.spell("time-unit", "UNIT"));
        }
        return ofText(cell.substring(0, 8) + 'T' + (cell + "000000").substring(8, 14), line);
    }

    private static LocalDateTime after(LocalDate epoch, BigDecimal millis, RoundingMode rounding) {
        return epoch.atStartOfDay().plus(millis.setScale(0, rounding).longValueExact(), ChronoUnit.MILLIS);
    }

    private @Nullable Unit unitOf(String number) {
        if (options.timeUnit != null) {
            return options.timeUnit;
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

    private LocalInZone ofText(String cell, long line) {
        String text = COMPACT.matcher(cell).replaceFirst("$1-$2-$3T$4:$5:$6");
        for (Pattern form : ONE_ORDER) {
            Matcher date = form.matcher(text);
            if (date.matches()) {
                return ofGroups(date, "year", "month", "day");
            }
        }
        Matcher date = EITHER_ORDER.matcher(text);
        if (!date.matches()) {
            throw new BadInput(line, cell, "is not a time such as 2024-01-31 12:00:00 or 1706702400");
        }
        learn(cell);
        if (isUnsettled(cell)) {
            boolean year = mayStartWithYear(date);
            throw new BadInput(
                    line,
                    cell,
                    "may have " + (year ? "the year, " : "")
                            + "the day or the month first; say which with " + options.spell("dates", "day-first")
                            + (year ? ", year-first" : "") + " or month-first");
        } else if (order == Order.YEAR_FIRST) {
            return ofGroups(date, "a", "b", "year");
        }
        return order == Order.MONTH_FIRST ? ofGroups(date, "year", "a", "b") : ofGroups(date, "year", "b", "a");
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

    /** Takes the names of the groups that hold the year, the month and the day. */
    private LocalInZone ofGroups(Matcher date, String year, String month, String day) {
        int century = date.group(year).length() != 2 ? 0 : number(date, year) < 70 ? 2000 : 1900;
        int hour = number(date, "hour");
        if (date.group("half") != null && hour <= 12) {
            hour = hour % 12 + (date.group("half").equalsIgnoreCase("PM") ? 12 : 0);
        }
        String fraction = date.group("fraction");
        int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00").substring(0, 3)) * 1_000_000;
        LocalDate local = LocalDate.of(century + number(date, year), month(date.group(month)), number(date, day));
        return new LocalInZone(local.atTime(hour, number(date, "minute"), number(date, "second"), nanos), zone(date));
    }

    private ZoneId zone(Matcher date) {
        if (date.group("offset") != null) {
            return ZoneOffset.of(date.group("offset").replaceFirst("^([+-])(\\d:)", "$10$2"));
        }
        if (date.group("utc") != null) {
            return ZoneOffset.UTC;
        }
        return date.group("zone") != null ? ZoneId.of(date.group("zone")) : options.zone;
    }

    private static int month(String text) {
        if (Numbers.looksNumeric(text)) {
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

    private static Pattern date(String date) {
        return Pattern.compile(date + CLOCK, Pattern.CASE_INSENSITIVE);
    }
}
