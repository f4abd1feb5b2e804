package io.gpuflux.bench;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;

/** Lists the OpenCL devices for the bundle's report, each line led by the kind, and then their limits. Fails if there is none. */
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
        Driver driver = OpenCl.load();
        for (FoundDevice found : Discovery.find(driver).devices()) {
            int cores = Runtime.getRuntime().availableProcessors();
            Traits traits = Traits.ofOpenCl(found.info(), cores);
            System.out.println("\n" + found.info() + "\n  " + found.limits());
            System.out.println("  " + found.transfer() + " transfers, " + traits.workers() + " workers, batches of "
                    + traits.batchRows() + " rows");
            for (DeviceProperty property : DeviceProperty.values()) {
                System.out.println("  " + property + " = " + answer(driver, found, property));
            }
        }
    }

    private static Object answer(Driver driver, FoundDevice found, DeviceProperty property) {
        try {
            return switch (property) {
                case NAME, VENDOR, DRIVER_VERSION, PROFILE, VERSION, EXTENSIONS, OPENCL_C_VERSION ->
                    driver.text(found.device(), property);
                default -> driver.number(found.device(), property);
            };
        } catch (DeviceException e) {
            return e.getMessage();
        }
    }
}
