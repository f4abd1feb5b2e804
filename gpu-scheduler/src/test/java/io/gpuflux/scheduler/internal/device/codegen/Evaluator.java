package io.gpuflux.scheduler.internal.device.codegen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.opencl.Discovery;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRun;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Requirements;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs nodes on the tests' OpenCL device, and brings back the values of their roots. */
final class Evaluator {
    static final int ROW_MULTIPLE = 16;

    private static final Meters METERS = new Meters();
    private static DeviceRuntime context;

    private final List<Node> nodes;
    private final List<Integer> roots;
    private final Captures captures;
    private final int width;
    private final String source;

    Evaluator(Nodes built, List<Integer> roots, int width) {
        this.roots = roots;
        this.nodes = IntStream.range(0, built.size()).mapToObj(built::get).toList();
        this.captures = built.captures();
        this.width = width;
        HelperLibrary library = new HelperLibrary();
        Emitter emitted = Emitter.emit(nodes, roots, width, library);
        String names = lines(nodes.size(), id -> name(nodes.get(id)))
                + lines(captures.tables().size(), this::table);
        this.source = ClTemplate.load(Evaluator.class, "evaluate.cl")
                .fill(Map.of(
                        "library", library.source(),
                        "width", width,
                        "names", names,
                        "statements", emitted.statements(),
                        "stores", lines(roots.size(), root -> store(root, emitted))));
    }

    List<Node> nodes() {
        return nodes;
    }

    /** Returns the bits of each root in each row. The columns have one length, a multiple of {@link #ROW_MULTIPLE}. */
    long[][] run(long[][] columns) {
        int rows = columns[0].length;
        long inputBytes = (long) Long.BYTES * (firstColumn() + columns.length * rows);
        long outputBytes = (long) Long.BYTES * roots.size() * rows;
        long launches = METERS.kernelLaunches.get();
        try (CommandQueue queue = context().openQueue();
                DeviceRun run =
                        queue.begin(new Requirements(source, inputBytes, outputBytes, Map.of(), List.of(), () -> {}))) {
            write(columns, run.input());
            run.upload(inputBytes);
            run.clear(run.outputBuffer(), 0, outputBytes);
            run.launch("evaluate", rows / width, 1, run.inputBuffer(), run.outputBuffer());
            run.download(0, outputBytes);
            assertThat(METERS.kernelLaunches).hasValue(launches + 1);

            LongBuffer output = run.output().asLongBuffer();
            long[][] results = new long[roots.size()][rows];
            Arrays.stream(results).forEach(output::get);
            return results;
        }
    }

    private void write(long[][] columns, ByteBuffer input) {
        LongBuffer longs = input.asLongBuffer();
        IntStream.range(0, captures.scalarCount()).forEach(slot -> longs.put(captures.scalar(slot)));
        for (int slot = 0; slot < captures.tables().size(); slot++) {
            Table table = captures.tables().get(slot);
            table.element().writer(input.position(start(slot) * Long.BYTES)).copy(table.array(), 0, table.length());
        }
        longs.position(firstColumn());
        Arrays.stream(columns).forEach(longs::put);
    }

    /** Returns where a table starts in the input, which has room for a long for each entry. */
    private int start(int table) {
        return captures.scalarCount()
                + captures.tables().stream()
                        .limit(table)
                        .mapToInt(Table::length)
                        .sum();
    }

    private int firstColumn() {
        return start(captures.tables().size());
    }

    private String table(int slot) {
        String pointer = "global const %s *"
                .formatted(ClTypes.name(captures.tables().get(slot).element(), 1));
        return "%st%d = (%s) (input + %d);\n".formatted(pointer, slot, pointer, start(slot));
    }

    private String name(Node node) {
        if (node instanceof Node.Input input) {
            String address = "input + %d + %d * rows + row".formatted(firstColumn(), input.column());
            String bits = width == 1 ? "*(" + address + ")" : "vload%d(0, %s)".formatted(width, address);
            return declaration("in" + input.column(), node.type(), width, bits);
        } else if (node instanceof Node.Argument argument) {
            return declaration("a" + argument.slot(), node.type(), 1, "input[" + argument.slot() + "]");
        } else if (node instanceof Node.Position) {
            String lanes =
                    IntStream.range(0, width).mapToObj(lane -> "row + " + lane).collect(Collectors.joining(", "));
            return "const %1$s position = (%1$s)(%2$s);\n".formatted(ClTypes.name(Type.INT, width), lanes);
        }
        return "";
    }

    private static String declaration(String name, Type type, int width, String bits) {
        return "const %1$s %2$s = as_%1$s(convert_%3$s(%4$s));\n"
                .formatted(ClTypes.name(type, width), name, ClTypes.name(ClTypes.integer(type), width), bits);
    }

    private String store(int root, Emitter emitted) {
        int id = roots.get(root);
        Type type = nodes.get(id).type();
        String longs = ClTypes.name(Type.LONG, width);
        // A boolean is 1 only if it is true as both sizes of mask, and 0 only if it is false as both.
        String bits = type == Type.BOOLEAN
                ? "convert_%1$s(%3$s ? (%2$s)(2) : (%2$s)(0)) - (%4$s ? (%1$s)(1) : (%1$s)(0))"
                        .formatted(
                                longs,
                                ClTypes.name(Type.INT, width),
                                emitted.mask(id, Type.FLOAT),
                                emitted.mask(id, Type.DOUBLE))
                : "convert_%s(as_%s(%s))"
                        .formatted(longs, ClTypes.name(ClTypes.integer(type), width), emitted.value(id));
        String address = "results + %d * rows + row".formatted(root);
        return width == 1
                ? "*(%s) = %s;\n".formatted(address, bits)
                : "vstore%d(%s, 0, %s);\n".formatted(width, bits, address);
    }

    private static String lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining());
    }

    private static synchronized DeviceRuntime context() {
        if (context == null) {
            try {
                Driver driver = OpenCl.load();
                Discovery found = Discovery.find(driver);
                if (Rig.choose(found).isEmpty()) {
                    return missing(String.join(" ", found.skipped()));
                }
                context = new DeviceRuntime(
                        driver, Rig.choose(found).orElseThrow(), new MemoryBudget(1L << 28), null, METERS);
            } catch (DeviceException e) {
                return missing(e.getMessage());
            }
        }
        return context;
    }

    private static DeviceRuntime missing(String reason) {
        assertThat(System.getenv("CI"))
                .as("CI needs an OpenCL device. %s", reason)
                .isNotEqualTo("true");
        return abort(reason);
    }
}
