package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.DeviceInfo;
import java.util.function.Predicate;

/**
 * The user's choice of devices.
 *
 * @param origin where it was set, to tell them why a device was left out
 */
record DeviceFilter(Predicate<DeviceInfo> accepts, String origin) {
    static final DeviceFilter ALL = new DeviceFilter(device -> true, "the default");
}
