package io.gpuflux.docs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.Checkout;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.SharedSchedulers;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs every block of Java in the README and the docs. */
@ExtendWith(Invariants.class)
class ExamplesTest {
    private static final Example FAILS_IF_SUBSCRIBED_TO =
            new Example("control.md", 1, "frames.transform(gpu.fusedMap(x -> 1 / (int) x));\n");

    @TempDir
    static Path folder;

    static List<Example> examples() throws IOException {
        List<Example> examples = new ArrayList<>(Example.in(Checkout.ROOT.resolve("README.md")));
        for (Path page : Checkout.files("docs", ".md")) {
            examples.addAll(Example.in(page));
        }
        return examples;
    }

    @BeforeAll
    static void compile() throws IOException {
        List<Example> examples = examples();
        examples.add(FAILS_IF_SUBSCRIBED_TO);
        new ExampleCompiler(folder).compile(examples);
    }

    @ParameterizedTest
    @MethodSource("examples")
    void runs(Example example) throws Exception {
        if (example.code().contains("Backend.GPU")) {
            assumeTrue(hasGpu(), example + " compiles, but needs a GPU to run");
        }
        if (example.code().contains("Backend.OPENCL")) {
            SharedSchedulers.requireOpenCl();
        }
        run(example);
    }

    @Test
    void aPipelineThatIsOnlyAssembledRunsToo() {
        assertThatThrownBy(() -> run(FAILS_IF_SUBSCRIBED_TO)).isInstanceOf(ArithmeticException.class);
    }

    private static void run(Example example) throws Exception {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()}, Setting.class.getClassLoader())) {
            loader.loadClass(example.className())
                    .asSubclass(Setting.class)
                    .getConstructor()
                    .newInstance()
                    .runIn(folder);
        }
    }

    private static boolean hasGpu() {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            return scheduler.devices().stream().anyMatch(device -> device.kind() == DeviceInfo.Kind.GPU);
        }
    }
}
