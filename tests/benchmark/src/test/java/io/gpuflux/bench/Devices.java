package io.gpuflux.bench;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;

/** Lists the OpenCL devices for the bundle's report, each line led by the kind. Fails if there is none. */
public final class Devices {
    private Devices() {}

    public static void main(String[] arguments) {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            scheduler.skipped().forEach(reason -> System.out.println("Skipped: " + reason));
            for (DeviceInfo device : scheduler.devices()) {
                System.out.println(device.kind() + ": " + device);
            }
            if (scheduler.devices().isEmpty()) {
                throw new IllegalStateException("No usable OpenCL device");
            }
        }
    }
}
