package io.gpuflux.scheduler.internal.device.opencl;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.backend.DeviceDescription;
import io.gpuflux.scheduler.internal.device.runtime.DeviceLimits;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import io.gpuflux.scheduler.internal.device.runtime.Feature;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the OpenCL loader offers.
 *
 * @param skipped a sentence for each platform or device that was passed over, or one that says there is no platform;
 *     and one for each thing that a driver lacks
 */
public record Discovery(List<FoundDevice> devices, List<String> skipped) {
    private static final long TYPE_CPU = 1 << 1;
    private static final long TYPE_GPU = 1 << 2;
    private static final long FP_DENORM = 1;
    private static final long FP_INF_NAN = 1 << 1;
    private static final long FP_ROUND_TO_NEAREST = 1 << 2;
    private static final long FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7;
    private static final String RUSTICL_REMEDY =
            " Name the GPU's Mesa driver in RUSTICL_ENABLE, such as radeonsi or iris.";
    private static final Pattern LANGUAGE = Pattern.compile("OpenCL C (\\d{1,3})\\.(\\d)");

    /** Looks at every device of every platform. What fails to answer is skipped, and hides nothing else. */
    public static Discovery find(Driver driver) {
        List<Handle> platforms;
        try {
            platforms = driver.platforms();
        } catch (DeviceException e) {
            return none(driver, "The OpenCL platforms could not be listed: " + e.getMessage() + ".");
        }
        if (platforms.isEmpty()) {
            return none(driver, "The OpenCL loader is installed, but lists no platform.");
        }
        Search search = new Search(driver);
        for (int i = 0; i < platforms.size(); i++) {
            search.platform(i, platforms.get(i));
        }
        search.skipped.addAll(driver.problems());
        return new Discovery(List.copyOf(search.found), List.copyOf(search.skipped));
    }

    private static Discovery none(Driver driver, String reason) {
        return new Discovery(
                List.of(),
                Stream.concat(Stream.of(reason), driver.problems().stream()).toList());
    }

    private static final class Search {
        private final Driver driver;
        private final List<FoundDevice> found = new ArrayList<>();
        private final List<String> skipped = new ArrayList<>();
        private int nextId;

        Search(Driver driver) {
            this.driver = driver;
        }

        void platform(int index, Handle platform) {
            String name = "#" + index;
            try {
                name = driver.platformName(platform);
                List<Handle> devices = driver.devices(platform);
                if (devices.isEmpty()) {
                    skipped.add(
                            "Platform " + name + " has no device." + (name.equals("rusticl") ? RUSTICL_REMEDY : ""));
                }
                for (Handle device : devices) {
                    device(nextId++, platform, name, device);
                }
            } catch (DeviceException e) {
                skipped.add("Platform " + name + " was skipped: " + e.getMessage() + ".");
            }
        }

        private void device(int id, Handle platform, String platformName, Handle device) {
            String label = "Device #" + id;
            String flaw;
            try {
                label += " " + driver.text(device, DeviceProperty.NAME);
                boolean simulator = platformName.startsWith("Oclgrind");
                flaw = flaw(device);
                if (flaw == null) {
                    DeviceDescription info = describe(id, platformName, device);
                    String version = driver.text(device, DeviceProperty.VERSION);
                    Transfer transfer = simulator ? Transfer.PLAIN : transfer(device, info.kind());
                    found.add(new FoundDevice(info, limits(device), version, simulator, transfer, platform, device));
                    return;
                }
            } catch (DeviceException e) {
                flaw = e.getMessage();
            }
            skipped.add(label + " of " + platformName + " was skipped: " + flaw + ".");
        }

        private @Nullable String flaw(Handle device) {
            if (driver.number(device, DeviceProperty.AVAILABLE) == 0) {
                return "it is not available";
            }
            if (driver.number(device, DeviceProperty.COMPILER_AVAILABLE) == 0) {
                return "it has no compiler";
            }
            if (driver.number(device, DeviceProperty.ENDIAN_LITTLE) == 0) {
                return "it is big-endian";
            }
            String language = driver.text(device, DeviceProperty.OPENCL_C_VERSION);
            Matcher version = LANGUAGE.matcher(language);
            if (!version.lookingAt() || Integer.parseInt(version.group(1) + version.group(2)) < 12) {
                return "it has " + language + ", and 1.2 is needed";
            }
            if (isEmbedded(device)
                    && !driver.text(device, DeviceProperty.EXTENSIONS).contains("cles_khr_int64")) {
                return "it has no 64-bit integers";
            }
            return null;
        }

        private Set<Feature> lacks(Handle device) {
            Set<Feature> lacks = EnumSet.noneOf(Feature.class);
            if (!driver.text(device, DeviceProperty.EXTENSIONS).contains("cl_khr_fp64")) {
                lacks.add(Feature.DOUBLES);
            }
            long floats = driver.number(device, DeviceProperty.SINGLE_FP_CONFIG);
            long needed = isEmbedded(device) ? FP_DENORM | FP_INF_NAN | FP_ROUND_TO_NEAREST : FP_DENORM;
            if ((floats & needed) != needed) {
                lacks.add(Feature.IEEE_FLOATS);
            }
            // Intel's CPU runtime and Oclgrind divide with the host's instructions, but do not claim that they are
            // exact.
            boolean onHost = (driver.number(device, DeviceProperty.TYPE) & TYPE_CPU) != 0;
            if ((floats & FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) == 0 && (!onHost || !lacks.isEmpty())) {
                lacks.add(Feature.EXACT_FLOAT_DIVISION);
            }
            return Set.copyOf(lacks);
        }

        private boolean isEmbedded(Handle device) {
            return driver.text(device, DeviceProperty.PROFILE).equals("EMBEDDED_PROFILE");
        }

        private Transfer transfer(Handle device, Kind kind) {
            if (kind == Kind.CPU) {
                return Transfer.SHARED;
            }
            try {
                return driver.number(device, DeviceProperty.HOST_UNIFIED_MEMORY) != 0
                        ? Transfer.UNIFIED
                        : Transfer.PINNED;
            } catch (DeviceException deprecated) {
                // Since OpenCL 2.0, a driver need not answer.
                return Transfer.PINNED;
            }
        }

        private DeviceDescription describe(int id, String platformName, Handle device) {
            // Oclgrind reports every type at once, and so passes as a GPU.
            long type = driver.number(device, DeviceProperty.TYPE);
            Kind kind = (type & TYPE_GPU) != 0 ? Kind.GPU : (type & TYPE_CPU) != 0 ? Kind.CPU : Kind.ACCELERATOR;
            return new DeviceDescription(
                    id,
                    driver.text(device, DeviceProperty.NAME),
                    driver.text(device, DeviceProperty.VENDOR),
                    platformName + " " + driver.text(device, DeviceProperty.DRIVER_VERSION),
                    kind,
                    driver.number(device, DeviceProperty.GLOBAL_MEM_SIZE),
                    count(device, DeviceProperty.MAX_COMPUTE_UNITS));
        }

        private DeviceLimits limits(Handle device) {
            return new DeviceLimits(
                    Math.min(
                            count(device, DeviceProperty.MAX_WORK_GROUP_SIZE),
                            count(device, DeviceProperty.MAX_WORK_ITEM_SIZES)),
                    driver.number(device, DeviceProperty.LOCAL_MEM_SIZE),
                    driver.number(device, DeviceProperty.MAX_MEM_ALLOC_SIZE),
                    lacks(device));
        }

        private int count(Handle device, DeviceProperty property) {
            return (int) Math.max(1, Math.min(Integer.MAX_VALUE, driver.number(device, property)));
        }
    }
}
