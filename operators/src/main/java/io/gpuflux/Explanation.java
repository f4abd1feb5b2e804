package io.gpuflux;

import io.gpuflux.internal.assembly.FusedFlux;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.PlanText;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a pipeline's operators have fused, and what they run as. Immutable. The wording of its texts is for people, and
 * may change between releases.
 */
public final class Explanation {
    private final List<Segment> segments;

    Explanation(List<FusedFlux<?, ?>> operators) {
        segments = operators.stream().map(Segment::new).toList();
    }

    /** Returns the runs of fused operators, from the source down. */
    public List<Segment> segments() {
        return segments;
    }

    /** Returns the segments, their expressions, loops, launches, tunings and boundaries, as lines of text. */
    public String summary() {
        return text(false);
    }

    /** Returns the {@link #summary} with each kernel's OpenCL C. */
    @Override
    public String toString() {
        return text(true);
    }

    private String text(boolean withSource) {
        StringBuilder text = new StringBuilder(segments.isEmpty() ? "No gpuflux operator found\n" : "");
        for (Segment segment : segments) {
            segment.boundary().ifPresent(reason -> text.append("Not fused: " + reason + "\n"));
            text.append(String.join(" -> ", segment.operators())).append('\n');
            text.append(segment.expression().indent(2));
            if (segment.expression().isEmpty()) {
                text.append("  on the host\n");
            }
            segment.loops.ifPresent(loops -> text.append("  on the JVM, in " + loops + "\n"));
            segment.inexact.forEach((device, why) -> text.append("  not on " + device.name() + ": " + why + "\n"));
            for (Kernel kernel : segment.kernels()) {
                String device = kernel.device().name();
                kernel.dormant.ifPresent(why -> text.append("  nothing is built on " + device + ": " + why + "\n"));
                text.append(kernel.dormant.isPresent() ? "  it would run on " : "  on ");
                text.append(device + ", with " + kernel.tuning() + "\n");
                kernel.launches().forEach(launch -> text.append(launch.indent(4)));
                text.append(withSource ? kernel.source().indent(6) : "");
            }
        }
        return text.toString();
    }

    /** Operators that have fused: their data crosses to a device once, and back once. */
    public static final class Segment {
        private final List<String> operators;
        private final String expression;
        private final Optional<String> boundary;
        private final List<Kernel> kernels;
        private final Optional<String> loops;
        private final Map<DeviceInfo, String> inexact;

        private Segment(FusedFlux<?, ?> fused) {
            Plan plan = fused.chain().plan();
            Settings settings = fused.chain().settings();
            operators = fused.chain().operators();
            expression = PlanText.of(plan, fused.chain().itemColumns());
            boundary = fused.boundary();
            loops = plan.stages().isEmpty()
                    ? Optional.empty()
                    : settings.engine().describeLoops(plan, settings.tuning());
            inexact = plan.stages().isEmpty() ? Map.of() : settings.engine().whyInexact(plan);
            kernels = plan.stages().isEmpty()
                    ? List.of()
                    : settings.engine().describe(plan, settings.tuning()).entrySet().stream()
                            .map(entry -> new Kernel(
                                    entry.getKey(),
                                    entry.getValue(),
                                    settings.engine().whyDormant(entry.getKey())))
                            .toList();
        }

        /** Returns the operators' names, in order. */
        public List<String> operators() {
            return operators;
        }

        /** Returns what is computed for each value, in Java's notation, with captured values filled in. For items, it starts with the columns that are read from them. */
        public String expression() {
            return expression;
        }

        /** Returns why this is not fused with the segment before it; empty for the first. */
        public Optional<String> boundary() {
            return boundary;
        }

        /** Returns the code for each of the scheduler's OpenCL devices that can run it exactly; empty where there is none, or nothing to run. */
        public List<Kernel> kernels() {
            return kernels;
        }
    }

    /** A segment's code on one device. */
    public static final class Kernel {
        private final DeviceInfo device;
        private final Device.Kernels code;
        private final Optional<String> dormant;

        private Kernel(DeviceInfo device, Device.Kernels code, Optional<String> dormant) {
            this.dormant = dormant;
            this.device = device;
            this.code = code;
        }

        /** Returns the device. */
        public DeviceInfo device() {
            return device;
        }

        /** Returns the tuning that was asked for, with the choices for this device filled in. */
        public Tuning tuning() {
            return code.tuning();
        }

        /** Returns a line for each launch that a batch takes. */
        public List<String> launches() {
            return code.launches();
        }

        /** Returns the OpenCL C that is built. */
        public String source() {
            return code.source();
        }
    }
}
