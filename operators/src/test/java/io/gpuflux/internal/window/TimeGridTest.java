package io.gpuflux.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeGridTest {
    private static final Duration DAY = Duration.ofDays(1);

    /** Their clocks have moved by an hour, by half an hour, at midnight and by a whole day. */
    @ParameterizedTest
    @ValueSource(strings = {"Europe/Paris", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia", "+05:45"})
    void aDayBeginsWhenItsZoneSaysSo(String name) {
        ZoneId zone = ZoneId.of(name);
        LocalDate origin = LocalDate.of(2014, 6, 1);
        TimeGrid grid = TimeGrid.of(DAY, DAY).alignedTo(origin.atStartOfDay(zone));
        for (int day = -1000; day < 1000; day++) {
            long first = origin.plusDays(day).atStartOfDay(zone).toInstant().toEpochMilli();
            assertThat(grid.firstMillis(day)).isEqualTo(first);
            assertThat(grid.pane(first)).isGreaterThanOrEqualTo(day);
            assertThat(grid.pane(first - 1)).isLessThan(day);
        }
    }

    @Test
    void stepsOfPartsOfADayKeepTheirLength() {
        Duration step = Duration.ofHours(6);
        TimeGrid grid = TimeGrid.of(step, step).alignedTo(ZonedDateTime.parse("2024-03-31T00:00+01:00[Europe/Paris]"));
        assertThat(grid.start(4)).isEqualTo(Instant.parse("2024-03-31T23:00:00Z"));
    }

    @Test
    void everyTimeLiesInItsPane() {
        Random random = new Random(1);
        ZonedDateTime origin = ZonedDateTime.parse("2024-01-01T02:30:00.123456+01:00[Europe/Paris]");
        for (Duration step : new Duration[] {Duration.ofMillis(7), DAY, Duration.ofDays(7), Duration.ofDays(365_000)}) {
            TimeGrid grid = TimeGrid.of(step, step).alignedTo(origin);
            for (int i = 0; i < 500; i++) {
                long time = random.nextLong() >> random.nextInt(2, 30);
                long pane = grid.pane(time);
                assertThat(time).isBetween(grid.firstMillis(pane), grid.firstMillis(pane + 1) - 1);
            }
        }
    }
}
