package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.DeviceDescription;

/**
 * A device that can give Java's answers, at least for integers.
 *
 * @param version the device's own version text, in which PoCL names the processor that its binaries are for
 * @param simulator whether this is Oclgrind
 */
public record FoundDevice(
        DeviceDescription info,
        DeviceLimits limits,
        String version,
        boolean simulator,
        Transfer transfer,
        Driver.Handle platform,
        Driver.Handle device) {

    /** Returns the same device, reached another way: so a GPU's transfers can be tested on a CPU. */
    public FoundDevice withTransfer(Transfer other) {
        return new FoundDevice(info, limits, version, simulator, other, platform, device);
    }

    /** Returns the same device with other limits: so a GPU's choices can be tested on a CPU. */
    public FoundDevice withLimits(DeviceLimits other) {
        return new FoundDevice(info, other, version, simulator, transfer, platform, device);
    }

    DeviceException failure(String what) {
        return new DeviceException(label() + what);
    }

    DeviceException failure(Throwable cause) {
        return new DeviceException(label() + (cause instanceof DeviceException ? cause.getMessage() : cause), cause);
    }

    private String label() {
        return "Device #" + info.id() + " " + info.name() + ": ";
    }
}
