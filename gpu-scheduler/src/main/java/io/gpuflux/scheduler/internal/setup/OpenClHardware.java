package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.OpenClDevice;
import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.DiskCache;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Joins the OpenCL back end to dispatch. {@link Backend#JVM} never loads this class, and so none of what it refers to.
 *
 * @param drivers null for the real driver
 * @param adapter what a test makes of the devices that were found, or null
 * @param memoryLimit null for the default
 * @param cacheDirectory null for the default
 */
record OpenClHardware(
        @Nullable Supplier<Driver> drivers,
        @Nullable UnaryOperator<List<FoundDevice>> adapter,
        @Nullable Long memoryLimit,
        boolean diskCache,
        @Nullable Path cacheDirectory) {

    /** The devices that were opened, which of them are dormant, why the others were not, and the limit on their memory. */
    record Opened(List<Device> devices, Map<DeviceInfo, String> dormant, List<String> skipped, long memoryLimit) {
        static Opened none(List<String> reasons) {
            return new Opened(List.of(), Map.of(), reasons, Long.MAX_VALUE);
        }
    }

    Opened open(Backend backend, DeviceChoice.Filter filter) {
        try {
            return open(drivers == null ? OpenCl.loadForListing() : drivers.get(), backend, filter);
        } catch (DeviceException noOpenCl) {
            return Opened.none(List.of(String.valueOf(noOpenCl.getMessage())));
        }
    }

    private Opened open(Driver driver, Backend backend, DeviceChoice.Filter filter) {
        Discovery discovery = Discovery.find(driver);
        List<FoundDevice> offered = adapter == null ? discovery.devices() : adapter.apply(discovery.devices());
        DeviceChoice choice = DeviceChoice.of(
                offered.stream().<DeviceInfo>map(FoundDevice::info).toList(), backend, filter);
        List<String> skipped = new ArrayList<>(discovery.skipped());
        skipped.addAll(choice.skipped());
        Map<DeviceInfo, String> dormant = choice.dormant(backend, filter, OpenCl::chainsSignals);
        if (drivers == null && dormant.size() < choice.chosen().size()) {
            OpenCl.loadJocl();
        }

        long limit = memoryLimit != null
                ? memoryLimit
                : choice.defaultMemoryLimit(
                        Runtime.getRuntime().maxMemory(),
                        device -> offered.stream()
                                .anyMatch(
                                        found -> found.info().equals(device) && found.transfer() == Transfer.UNIFIED));
        MemoryBudget budget = new MemoryBudget(limit);
        DiskCache disk = diskCache
                ? new DiskCache(cacheDirectory != null ? cacheDirectory : DiskCache.defaultDirectory(), OpenCl::userId)
                : null;
        List<Device> devices = new ArrayList<>();
        for (FoundDevice found : offered) {
            if (choice.chosen().contains(found.info())) {
                Meters meters = new Meters();
                DeviceRuntime runtime = new DeviceRuntime(driver, found, budget, disk, meters);
                devices.add(new OpenClDevice(runtime, found, limit, meters));
            }
        }
        return new Opened(List.copyOf(devices), dormant, List.copyOf(skipped), limit);
    }
}
