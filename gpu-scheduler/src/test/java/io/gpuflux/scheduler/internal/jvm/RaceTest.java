package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

/** The times here are made up, so nothing depends on the machine. */
class RaceTest {
    private static final long MILLI = 1_000_000;
    private static final long PLAIN = 100_000;

    private final Race race = new Race();
    private long plainNanos;
    private long vectorNanos;

    @Test
    void shortWorkNeverTriesTheVectorCode() {
        run(MILLI, PLAIN, spent -> PLAIN / 4);

        assertThat(vectorNanos).isZero();
    }

    @Test
    void vectorCodeIsWarmedUpWithAShareOfTheTimeAndThenLeads() {
        LongUnaryOperator compiledLate = spent -> spent < 300 * MILLI ? 20 * PLAIN : PLAIN / 4;

        run(600 * MILLI, PLAIN, compiledLate);
        assertThat(race.leader()).isEqualTo(Race.Way.PLAIN);
        assertThat(vectorNanos).isBetween(150 * MILLI, 250 * MILLI);

        run(400 * MILLI, PLAIN, compiledLate);
        assertThat(race.leader()).isEqualTo(Race.Way.VECTOR);
        long before = plainNanos;
        run(10_000 * MILLI, PLAIN, compiledLate);
        assertThat(plainNanos - before).isBetween(1L, 100 * MILLI);
    }

    @Test
    void vectorCodeThatStaysSlowSoonCostsLittle() {
        run(5000 * MILLI, PLAIN, spent -> 85 * PLAIN);
        long before = vectorNanos;

        run(10_000 * MILLI, PLAIN, spent -> 85 * PLAIN);

        assertThat(race.leader()).isEqualTo(Race.Way.PLAIN);
        assertThat(vectorNanos - before).isBetween(1L, 100 * MILLI);
    }

    @Test
    void oneLongPauseChangesNoLeaderButOtherDataDoes() {
        run(100 * MILLI, PLAIN, spent -> PLAIN / 4);
        race.record(Race.Way.VECTOR, 1, 50 * MILLI);
        assertThat(race.leader()).isEqualTo(Race.Way.VECTOR);

        run(20 * MILLI, PLAIN, spent -> 2 * PLAIN);
        assertThat(race.leader()).isEqualTo(Race.Way.PLAIN);
    }

    @Test
    void slowerCodeGetsLittleTimeThoughSomeOfItsTrialsAreLucky() {
        Random random = new Random(1);
        LongUnaryOperator lucky = spent -> random.nextInt(5) == 0 ? PLAIN / 2 : PLAIN * 13 / 10;
        run(5000 * MILLI, PLAIN, lucky);
        long before = vectorNanos;

        run(10_000 * MILLI, PLAIN, lucky);

        assertThat(vectorNanos - before).isBetween(1L, 200 * MILLI);
    }

    /** The vector code's time for a piece of work is a function of how long it has run. */
    private void run(long nanos, long plain, LongUnaryOperator vector) {
        for (long end = plainNanos + vectorNanos + nanos; plainNanos + vectorNanos < end; ) {
            Race.Way way = race.next();
            long took = way == Race.Way.PLAIN ? plain : vector.applyAsLong(vectorNanos);
            race.record(way, 1, took);
            plainNanos += way == Race.Way.PLAIN ? took : 0;
            vectorNanos += way == Race.Way.VECTOR ? took : 0;
        }
    }
}
