package io.gpuflux.scheduler.internal.device.opencl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.DeviceException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LoadedOnceTest {
    private final AtomicInteger attempts = new AtomicInteger();

    @Test
    void aWantOfMemoryIsTriedAgain() {
        LoadedOnce<Integer> code = failingFirstWith(new OutOfMemoryError("Java heap space"));

        assertThatThrownBy(code::get)
                .isInstanceOf(DeviceException.class)
                .hasMessageContaining("Java heap space")
                .hasMessageNotContaining("tmpdir");
        assertThat(code.get()).isEqualTo(2);
        assertThat(code.get()).isEqualTo(2);
    }

    @Test
    void anyOtherFailureStandsAndNamesBothFolders() {
        LoadedOnce<Integer> code = failingFirstWith(new UnsatisfiedLinkError("failed to map segment"));

        for (int time = 0; time < 2; time++) {
            assertThatThrownBy(code::get)
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll("failed to map segment", "-Djava.io.tmpdir", "-Djna.tmpdir");
        }
        assertThat(attempts).hasValue(1);
    }

    private LoadedOnce<Integer> failingFirstWith(Error error) {
        return new LoadedOnce<>(() -> {
            if (attempts.incrementAndGet() == 1) {
                throw error;
            }
            return attempts.get();
        });
    }
}
