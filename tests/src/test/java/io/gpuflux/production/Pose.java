package io.gpuflux.production;

import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import io.gpuflux.scheduler.internal.device.runtime.WatchedDriver;
import java.util.Arrays;
import java.util.List;

/** What the real devices claim to be. A GPU gets its own shape of kernel, and transfers through pinned memory. */
enum Pose {
    CPU(1 << 1),
    /** It still claims to be a CPU too, which is what vouches for its float division. */
    GPU(1 << 1 | 1 << 2);

    private record Listed(Handle real) implements Handle {}

    /** Asks the real driver once, when a test first needs to know. */
    private static final class Hardware {
        static final boolean SHARES_MEMORY =
                Discovery.find(OpenCl.load()).devices().get(0).transfer() == Transfer.SHARED;
    }

    private final long type;

    Pose(long type) {
        this.type = type;
    }

    /** Returns the driver's method in which a worker waits for a batch's kernels. */
    String waitsIn() {
        return this == CPU && Hardware.SHARES_MEMORY ? "finish" : "read";
    }

    /** Returns the real driver with one platform, of two devices in this pose. */
    Driver twoDevices() {
        Driver real = OpenCl.load();
        return WatchedDriver.intercept(real, (method, arguments, call) -> {
            Arrays.setAll(arguments, i -> arguments[i] instanceof Listed listed ? listed.real() : arguments[i]);
            return switch (method) {
                case "platforms" ->
                    real.platforms().stream()
                            .filter(platform -> !real.devices(platform).isEmpty())
                            .limit(1)
                            .toList();
                case "devices" -> twoOf(real, (Handle) arguments[0]);
                case "number" ->
                    switch ((DeviceProperty) arguments[1]) {
                        case TYPE -> type;
                        case HOST_UNIFIED_MEMORY -> 0L;
                        default -> call.call();
                    };
                default -> call.call();
            };
        });
    }

    /** A runtime with one device lists it twice: each gets a context of its own all the same. */
    private static List<Handle> twoOf(Driver real, Handle platform) {
        List<Handle> devices = real.devices(platform);
        boolean asked = real.platformName(platform).startsWith("Portable") && System.getenv("POCL_DEVICES") != null;
        return List.of(new Listed(devices.get(0)), new Listed(devices.get(asked ? 1 : devices.size() - 1)));
    }
}
