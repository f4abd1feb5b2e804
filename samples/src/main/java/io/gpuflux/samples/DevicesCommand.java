package io.gpuflux.samples;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.io.PrintWriter;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;

@Command(
        name = "devices",
        description = "List the OpenCL devices, the form of the JVM's loops, and what was skipped and why.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DevicesCommand implements Runnable {
    private static final String HOW_TO_GET_OPENCL = """
            To get OpenCL, install your GPU's driver and an OpenCL loader. Without a GPU, PoCL uses the CPU:
              Debian, Ubuntu   sudo apt-get install ocl-icd-libopencl1 pocl-opencl-icd
              Fedora           sudo dnf install ocl-icd pocl
            """;

    @Spec
    CommandSpec spec;

    @Override
    public void run() {
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            print(scheduler, spec.commandLine().getOut());
        }
    }

    static void print(GpuScheduler scheduler, PrintWriter out) {
        for (DeviceInfo device : scheduler.devices()) {
            out.printf(Locale.ROOT, "Device #%d: %s%n", device.id(), device.name());
            out.printf(
                    Locale.ROOT,
                    "  %s, %d compute units, %.1f GiB, %s%n",
                    device.kind(),
                    device.computeUnits(),
                    device.memory() / (double) (1 << 30),
                    device.driver());
        }
        if (scheduler.backend() == Backend.JVM) {
            out.println("Device: the JVM, as asked. No OpenCL device was looked for.");
        } else if (scheduler.devices().isEmpty()) {
            out.println("Device: the JVM, because there is no OpenCL device to use.");
        }
        // Any pipeline will do to ask how the JVM runs it.
        Flux<double[]> pipeline = Flux.<double[]>never()
                .transform(GpuOperators.on(scheduler).doubles().fusedMap(x -> x + 1));
        GpuOperators.explain(pipeline)
                .summary()
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("on the JVM") || line.startsWith("nothing is built"))
                .forEach(line -> out.println((line.startsWith("on") ? "Batches run " : "By default ") + line + "."));
        scheduler.skipped().forEach(reason -> out.println("Skipped: " + reason));
        if (scheduler.backend() != Backend.JVM && scheduler.devices().isEmpty()) {
            HOW_TO_GET_OPENCL.lines().forEach(out::println);
        }
    }

    /** Says where the batches between two snapshots ran. */
    static String placement(SchedulerStats before, SchedulerStats after) {
        return (after.deviceBatches() - before.deviceBatches()) + " batches on OpenCL, "
                + (after.jvmBatches() - before.jvmBatches()) + " on the JVM";
    }
}
