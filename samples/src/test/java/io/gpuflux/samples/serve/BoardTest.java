package io.gpuflux.samples.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BoardTest {
    private final StagedService service = new StagedService(10);

    @AfterEach
    void close() {
        service.close();
    }

    @Test
    void aPeakLastsTwoMinutesAndThenGivesWayToTheNextHighest() {
        for (int second = 0; second < Board.SECONDS; second++) {
            service.add(second, "api", second == 0 ? 900 : second == 50 ? 70 : 5);
        }
        Board.Key key = service.count().keys().get(0);
        assertThat(key.peak()).isEqualTo(new Board.Peak(0, 900));
        assertThat(key.recent()).isEqualTo(10);
        assertThat(key.total()).isEqualTo(Board.SECONDS);

        service.add(Board.SECONDS, "api", 5);
        assertThat(service.count().keys().get(0).peak()).isEqualTo(new Board.Peak(50, 70));
    }

    @Test
    void valuesThatAreNotFiniteMakeNoPeakButInfinitiesAreOnTheMap() {
        service.add(0, "api", Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);

        Board.View view = service.count();

        assertThat(view.keys().get(0).peak()).isNull();
        assertThat(view.seconds().get(0).cells()).isEqualTo(Map.of(4096, 1L));
        assertThat(view.seconds().get(0).notPositive()).isOne();
    }
}
