package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.testing.SharedSchedulers;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams in a heap that is small or full. Afterwards the scheduler must still work, and be disposed gracefully. */
class HeapTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"JVM", "OPENCL"})
    void whenTheApplicationFillsTheHeapEachStreamFailsOrLosesNothing(String backend) throws Exception {
        if (backend.equals("OPENCL")) {
            SharedSchedulers.requireOpenCl();
        }
        assertThat(run(24, backend, "filled-for-a-moment", "2")).containsPattern("[1-9] streams failed");
    }

    @Test
    void aStreamThatFillsTheHeapFailsAndLetsGo() throws Exception {
        assertThat(run(24, "JVM", "filled-by-a-stream")).contains("the heap is to blame true");
    }

    @Test
    void prefetchIsBoundedWhenArraysGrowAndForWideVectors() throws Exception {
        assertThat(run(256, "JVM", "prefetch"))
                .containsPattern("large arrays at once: [1-4]?\\d\\n")
                .containsPattern("vectors while stalled: [2-4]\\n")
                .contains("products 20, the last 40.0");
    }

    private String run(int heapMib, String... arguments) throws Exception {
        // Only this variable overrides a fork's command line.
        Map<String, String> heap = Map.of("_JAVA_OPTIONS", "-Xmx" + heapMib + "m");
        String output = Fork.start(folder, heap, CrowdedHeap.class, arguments).output();
        assertThat(output).contains("disposed with 0 bytes in use");
        return output;
    }
}
