package io.gpuflux.scheduler.internal.device.opencl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.Feature;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import io.gpuflux.scheduler.internal.device.runtime.WatchedDriver;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
    /** With null for its devices, it fails to list them. */
    private record Platform(String name, List<Device> devices) implements Driver.Handle {}

    private record Device(Map<DeviceProperty, String> answers) implements Driver.Handle {
        Device with(DeviceProperty property, String answer) {
            answers.put(property, answer);
            return this;
        }

        String answer(Object property) {
            String answer = answers.getOrDefault(property, "1");
            if (answer.equals("fail")) {
                throw new DeviceException("clGetDeviceInfo failed with CL_INVALID_VALUE");
            }
            return answer;
        }
    }

    @ParameterizedTest
    @CsvSource({
        "AVAILABLE, 0, not available",
        "COMPILER_AVAILABLE, 0, no compiler",
        "ENDIAN_LITTLE, 0, big-endian",
        "OPENCL_C_VERSION, OpenCL C 1.1 Mesa, 1.2 is needed",
        "OPENCL_C_VERSION, nonsense, 1.2 is needed",
        "PROFILE, EMBEDDED_PROFILE, no 64-bit integers",
        "LOCAL_MEM_SIZE, fail, CL_INVALID_VALUE"
    })
    void aFlawedDeviceIsSkippedWithItsReasonAndKeepsItsId(DeviceProperty property, String answer, String reason) {
        Discovery found = find(new Platform("Acme", List.of(gpu().with(property, answer), gpu())));

        assertThat(found.skipped()).singleElement().asString().contains("#0 Chip", "Acme", reason);
        assertThat(found.devices()).extracting(device -> device.info().id()).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource({
        "EXTENSIONS, cl_khr_fp16, DOUBLES",
        "SINGLE_FP_CONFIG, 128, IEEE_FLOATS",
        "SINGLE_FP_CONFIG, 1, EXACT_FLOAT_DIVISION"
    })
    void aDeviceThatLacksSomeArithmeticIsListed(DeviceProperty property, String answer, Feature lacking) {
        Discovery found = find(new Platform("Acme", List.of(gpu().with(property, answer), gpu())));

        assertThat(found.skipped()).isEmpty();
        assertThat(found.devices())
                .extracting(device -> device.limits().lacks())
                .containsExactly(Set.of(lacking), Set.of());
    }

    @ParameterizedTest
    @CsvSource({"1, UNIFIED", "0, PINNED", "fail, PINNED"})
    void anIntegratedGpuSharesMemory(String unified, Transfer expected) {
        Discovery found = find(new Platform("Acme", List.of(gpu().with(DeviceProperty.HOST_UNIFIED_MEMORY, unified))));

        assertThat(found.devices()).extracting(FoundDevice::transfer).containsExactly(expected);
    }

    @Test
    void badPlatformsHideNoOther() {
        Discovery found = find(
                new Platform("Broken", null), new Platform("Empty", List.of()), new Platform("Good", List.of(gpu())));

        assertThat(found.devices()).hasSize(1);
        assertThat(found.skipped())
                .containsExactly(
                        "Platform Broken was skipped: clGetDeviceIDs failed.", "Platform Empty has no device.");
    }

    @Test
    void eachKindGetsItsTransfer() {
        Device cpu = gpu().with(DeviceProperty.TYPE, "2").with(DeviceProperty.SINGLE_FP_CONFIG, "1");
        Device card = gpu().with(DeviceProperty.TYPE, "8");
        Device everything = gpu().with(DeviceProperty.TYPE, "15").with(DeviceProperty.SINGLE_FP_CONFIG, "1");

        assertThat(find(new Platform("Acme", List.of(gpu(), cpu, card)), new Platform("Oclgrind", List.of(everything)))
                        .devices())
                .extracting(device -> device.info().kind(), FoundDevice::transfer)
                .containsExactly(
                        tuple(Kind.GPU, Transfer.PINNED),
                        tuple(Kind.CPU, Transfer.SHARED),
                        tuple(Kind.ACCELERATOR, Transfer.PINNED),
                        tuple(Kind.GPU, Transfer.PLAIN));
    }

    @Test
    void aRealDeviceIsDescribed() {
        FoundDevice device = Rig.device();

        assertThat(device.info().name()).isNotBlank().doesNotContain("\0");
        assertThat(device.limits().maxAllocation())
                .isBetween(1L << 20, device.info().memory());
    }

    private static Device gpu() {
        return new Device(new EnumMap<>(DeviceProperty.class))
                .with(DeviceProperty.NAME, "Chip")
                .with(DeviceProperty.TYPE, "4")
                .with(DeviceProperty.HOST_UNIFIED_MEMORY, "0")
                .with(DeviceProperty.OPENCL_C_VERSION, "OpenCL C 3.0 ")
                .with(DeviceProperty.EXTENSIONS, "cl_khr_icd cl_khr_fp64")
                .with(DeviceProperty.SINGLE_FP_CONFIG, "129");
    }

    private static Discovery find(Platform... platforms) {
        return Discovery.find(WatchedDriver.intercept(null, (method, arguments, real) -> switch (method) {
            case "platforms" -> List.of(platforms);
            case "problems" -> List.of();
            case "platformName" -> ((Platform) arguments[0]).name();
            case "devices" -> {
                if (((Platform) arguments[0]).devices() == null) {
                    throw new DeviceException("clGetDeviceIDs failed");
                }
                yield ((Platform) arguments[0]).devices();
            }
            case "text" -> ((Device) arguments[0]).answer(arguments[1]);
            default -> Long.valueOf(((Device) arguments[0]).answer(arguments[1]));
        }));
    }
}
