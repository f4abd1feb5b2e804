package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.runtime.AllocationFailure;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.DiskCache;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jocl.CL;

/** The applications that {@link DriverWaysTest} starts. Each prints what it saw. */
final class DriverHost {
    private DriverHost() {}

    public static void main(String[] arguments) {
        try {
            switch (arguments[0]) {
                case "strict" -> underTheStrictLoader();
                case "mounted" -> mounted(Path.of(arguments[1]), Path.of(arguments[2]));
                case "build" -> build(arguments[1]);
                default -> throw new IllegalArgumentException(arguments[0]);
            }
        } catch (DeviceException e) {
            System.out.println("error: " + e.getMessage().replace('\n', ' '));
        }
    }

    private static void underTheStrictLoader() {
        Driver driver = OpenCl.load();
        FoundDevice device = Rig.choose(Discovery.find(driver)).orElseThrow();
        NativeLibrary loader = NativeLibrary.getInstance("libOpenCL.so.1", Map.of(Library.OPTION_OPEN_FLAGS, 1));

        IntStream.range(0, 4)
                .mapToObj(i -> Rig.async(() -> {
                    driver.release(driver.createContext(device.platform(), device.device()));
                    return true;
                }))
                .toList()
                .forEach(CompletableFuture::join);
        System.out.println(
                "overlaps " + loader.getGlobalVariableAddress("overlaps").getInt(0));

        try {
            driver.createBuffer(driver.createContext(device.platform(), device.device()), 1 << 25);
        } catch (DeviceException e) {
            System.out.println("out of memory " + AllocationFailure.caused(e));
        }

        loader.getGlobalVariableAddress("stalling").setInt(0, 1);
        // The first job compiles and saves its program, and the second loads it.
        collectInEachCall(loader.getGlobalVariableAddress("stalled"), Rig.async(() -> {
            job(device.withTransfer(Transfer.PINNED), Rig.SOURCE);
            job(device, Rig.SOURCE);
            return true;
        }));
        loader.getGlobalVariableAddress("stalling").setInt(0, 0);
    }

    /** The serial collector ignores a request while native code holds a heap array. */
    private static void collectInEachCall(Pointer stalled, CompletableFuture<?> work) {
        Set<String> seen = new TreeSet<>();
        Set<String> blocking = new TreeSet<>();
        while (!work.isDone()) {
            Pointer name = stalled.getPointer(0);
            if (name == null) {
                LockSupport.parkNanos(100_000);
                continue;
            }
            seen.add(name.getString(0));
            // Another thread may hold an array for an instant, so one refusal proves nothing.
            if (IntStream.range(0, 20).noneMatch(attempt -> collects())) {
                blocking.add(name.getString(0));
            }
            stalled.setPointer(0, null);
        }
        work.join();
        System.out.println("stalled " + seen + "\nstopped the collector " + blocking);
    }

    private static boolean collects() {
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        if (garbage.get() != null) {
            LockSupport.parkNanos(1_000_000);
        }
        return garbage.get() == null;
    }

    /** Has the loader start up with a driver in a folder that the dynamic linker does not search. */
    private static void mounted(Path vendors, Path folder) {
        Driver driver = OpenCl.load();
        new VendorDrivers(vendors, List.of(folder))
                .whileRegistered(() -> CL.clGetPlatformIDs(0, null, new int[1]) == 0);
        System.out.println("platforms "
                + driver.platforms().stream().map(driver::platformName).toList());
    }

    private static void build(String source) {
        Discovery found = Discovery.find(OpenCl.load());
        System.out.println("skipped: " + found.skipped());
        Pointer left = NativeLibrary.getProcess().getFunction("getenv").invokePointer(new Object[] {"OCL_ICD_VENDORS"});
        System.out.println("variable set " + (left != null));
        found.devices()
                .forEach(device -> System.out.println("found " + device.info().driver()));
        found.devices().stream().limit(1).forEach(device -> job(device, source));
    }

    private static void job(FoundDevice device, String source) {
        DiskCache disk = new DiskCache(Path.of("kernels"), OpenCl::userId);
        try (DeviceRuntime runtime =
                        new DeviceRuntime(OpenCl.load(), device, new MemoryBudget(1 << 24), disk, new Meters());
                CommandQueue queue = runtime.openQueue()) {
            Rig.job(queue, source, 3);
        }
    }
}
