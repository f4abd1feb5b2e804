package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** On a GPU, a kernel that needs many registers allows smaller groups than the device. The rig's job has groups of 8. */
class GroupLimitTest {
    @AutoClose
    private final Rig rig = new Rig(Transfer.PLAIN);

    @Test
    void aGroupThatTheKernelCannotHaveIsNoFaultOfTheDevices() {
        failLaunches(() -> 4);

        assertThatThrownBy(() -> rig.job(Rig.SOURCE))
                .isInstanceOf(UnfitException.class)
                .cause()
                .isInstanceOf(DeviceException.class)
                .hasMessageContainingAll(
                        Rig.device().info().name(), "groups of 4 work-items, not 8", "withGroupSize", "no resources");
    }

    @Test
    void anyOtherFailedLaunchKeepsItsError() {
        WatchedDriver.Real unanswered = () -> {
            throw new DeviceException("no answer");
        };
        for (WatchedDriver.Real limit : new WatchedDriver.Real[] {() -> 8, unanswered}) {
            failLaunches(limit);

            assertThatThrownBy(() -> rig.job(Rig.SOURCE))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageEndingWith("no resources");
        }
    }

    @Test
    void aLaunchThatWorksIsNotHeldToTheStatedLimit() {
        rig.watched.interceptor = (method, arguments, real) -> method.equals("maxGroupSize") ? 4 : real.call();

        rig.job(Rig.SOURCE);

        assertThat(rig.meters.kernelLaunches).hasValue(2);
    }

    private void failLaunches(WatchedDriver.Real limit) {
        rig.watched.interceptor = (method, arguments, real) -> switch (method) {
            case "launch" -> throw new DeviceException("no resources");
            case "maxGroupSize" -> limit.call();
            default -> real.call();
        };
    }
}
