package io.gpuflux.scheduler.internal.setup;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.backend.DeviceDescription;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceChoiceTest {
    private static final long GIB = 1L << 30;
    private static final List<DeviceInfo> FOUND = List.of(
            new DeviceDescription(0, "pthread-Xeon 3", "Intel", "PoCL 3.1", Kind.CPU, 64 * GIB, 8),
            new DeviceDescription(1, "Xeon with GPU", "Intel", "Intel 2026", Kind.CPU, 64 * GIB, 8),
            new DeviceDescription(2, "A100", "NVIDIA", "CUDA 550", Kind.GPU, 40 * GIB, 108),
            new DeviceDescription(3, "A100", "NVIDIA", "CUDA 550", Kind.GPU, 40 * GIB, 108),
            new DeviceDescription(4, "A100", "NVIDIA", "PoCL 7", Kind.GPU, 40 * GIB, 108));

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "AUTO   |            | 0 2 3",
                "OPENCL |            | 0 1 2 3 4",
                "GPU    |            | 2 3 4",
                "AUTO   | intel 2026 | 1",
                "OPENCL | 3          | 3",
                "OPENCL | GPU        | 2 3 4",
                "OPENCL | 2, pocl,   | 0 2 4"
            })
    void choosesByBackendAndSetting(Backend backend, String setting, String ids) {
        DeviceChoice choice = DeviceChoice.of(FOUND, backend, new Environment(name -> null, name -> setting).devices());

        assertThat(choice.chosen()).map(device -> Integer.toString(device.id())).containsExactly(ids.split(" "));
        assertThat(choice.skipped()).hasSize(FOUND.size() - choice.chosen().size());
    }

    @Test
    void saysWhyEachDeviceIsSkipped() {
        DeviceChoice.Filter filter = new Environment(Map.of("gpuflux.device", "2,4")::get, name -> "0").devices();

        assertThat(DeviceChoice.of(FOUND, Backend.AUTO, filter).skipped())
                .anyMatch(reason -> reason.startsWith("#0") && reason.endsWith("left out by gpuflux.device=2,4."))
                .anyMatch(reason -> reason.startsWith("#4") && reason.endsWith("the same processor as #2."));
        assertThat(DeviceChoice.of(FOUND, Backend.GPU, filter).skipped().get(0)).endsWith("is not a GPU.");
    }

    @Test
    void aCpuRuntimeIsDormantUnlessItIsAskedForOrSignalsAreChained() {
        DeviceChoice choice = DeviceChoice.of(FOUND, Backend.AUTO, DeviceChoice.Filter.ALL);
        DeviceChoice.Filter named = new Environment(name -> null, name -> "cpu").devices();

        assertThat(choice.dormant(Backend.AUTO, DeviceChoice.Filter.ALL, () -> false))
                .containsOnlyKeys(FOUND.get(0));
        assertThat(choice.dormant(Backend.AUTO, DeviceChoice.Filter.ALL, () -> true))
                .isEmpty();
        assertThat(choice.dormant(Backend.AUTO, named, () -> false)).isEmpty();
        assertThat(choice.dormant(Backend.OPENCL, DeviceChoice.Filter.ALL, () -> false))
                .isEmpty();
    }

    @Test
    void theDefaultLimitCountsTheHostOnceAndWithinTheHeapsLimit() {
        DeviceChoice all = new DeviceChoice(FOUND.subList(0, 3), List.of());

        assertThat(all.defaultMemoryLimit(2 * GIB, device -> false)).isEqualTo(22 * GIB);
        assertThat(all.defaultMemoryLimit(Long.MAX_VALUE, device -> false)).isEqualTo(36 * GIB);
        assertThat(all.defaultMemoryLimit(2 * GIB, device -> true)).isEqualTo(2 * GIB);
    }
}
