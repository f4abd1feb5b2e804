package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The devices that a scheduler uses, out of those that were found, and a sentence for each of the others. */
record DeviceChoice(List<DeviceInfo> chosen, List<String> skipped) {
    private static final long SMALLEST_DEFAULT_LIMIT = 64 << 20;
    private static final String WHY_DORMANT = "a CPU runtime's compiler can crash the process, and the JVM is about as"
            + " fast; to use it, name it with GPUFLUX_DEVICE=cpu or the builder's devices, or preload libjsig";

    /** The user's choice of devices, and where it was set, to tell them why a device was left out. */
    record Filter(Predicate<DeviceInfo> accepts, String origin) {
        static final Filter ALL = new Filter(device -> true, "the default");
    }

    static DeviceChoice of(List<DeviceInfo> found, Backend backend, Filter filter) {
        List<DeviceInfo> chosen = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        for (DeviceInfo device : found) {
            List<DeviceInfo> twins = chosen.stream()
                    .filter(other -> isSameProcessor(device, other))
                    .toList();
            if (backend == Backend.GPU && device.kind() != DeviceInfo.Kind.GPU) {
                skipped.add(device + " is not a GPU.");
            } else if (!filter.accepts().test(device)) {
                skipped.add(device + " is left out by " + filter.origin() + ".");
            } else if (backend == Backend.AUTO && !twins.isEmpty()) {
                skipped.add(
                        device + " is the same processor as #" + twins.get(0).id() + ".");
            } else {
                chosen.add(device);
            }
        }
        return new DeviceChoice(List.copyOf(chosen), List.copyOf(skipped));
    }

    /**
     * Returns the chosen devices on which nothing is to be built, with the reason. A CPU runtime compiles inside the
     * process, where it replaces signal handlers and aborts if its linker fails. Nobody gets that without asking.
     */
    Map<DeviceInfo, String> dormant(Backend backend, Filter filter, BooleanSupplier chainsSignals) {
        return chosen.stream()
                .filter(device -> backend == Backend.AUTO && device.kind() == DeviceInfo.Kind.CPU)
                .filter(device -> filter.equals(Filter.ALL) && !chainsSignals.getAsBoolean())
                .collect(Collectors.toUnmodifiableMap(device -> device, device -> WHY_DORMANT));
    }

    /**
     * A CPU device or an integrated GPU reports the whole machine's memory, even in a container, so the heap's limit
     * bounds their share.
     */
    long defaultMemoryLimit(long heapLimit, Predicate<DeviceInfo> integrated) {
        long own = 0;
        long host = 0;
        for (DeviceInfo device : chosen) {
            if (device.kind() == DeviceInfo.Kind.CPU || integrated.test(device)) {
                host = Math.max(host, Math.min(device.memory() / 4, heapLimit));
            } else {
                own += device.memory() / 2;
            }
        }
        return Math.max(SMALLEST_DEFAULT_LIMIT, own + host);
    }

    /** All CPU devices are the host. Other devices of one name are one card only if different drivers list them. */
    private static boolean isSameProcessor(DeviceInfo a, DeviceInfo b) {
        return a.kind() == b.kind()
                && (a.kind() == DeviceInfo.Kind.CPU
                        || (a.name().equals(b.name()) && !a.driver().equals(b.driver())));
    }
}
