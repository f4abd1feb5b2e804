package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes a plan's program: a pure function of its {@link Key}. */
public final class ProgramWriter {
    private static final int CPU_BUILT_IN_WIDTH = 4;
    private static final String UNNAMED = "@name";

    /** All that the text depends on. */
    public record Key(Plan.Code code, Geometry geometry, int groups, int scalarBytes, int flagBytes) {}

    private final Key key;
    private final Geometry geometry;
    private final List<Body> bodies;
    private final HelperLibrary library;
    private final StringBuilder kernels = new StringBuilder();
    private final Map<String, String> namesByText = new HashMap<>();
    private final Map<ProgramSource.Role, String> names = new HashMap<>();

    private ProgramWriter(Key key) {
        this.key = key;
        this.geometry = key.geometry();
        this.bodies = key.code().bodies();
        this.library = new HelperLibrary(geometry.shape() == Shape.CPU ? CPU_BUILT_IN_WIDTH : 1);
    }

    public static ProgramSource write(Key key) {
        return new ProgramWriter(key).program();
    }

    private ProgramSource program() {
        Substitutions scalar = Substitutions.at(1);
        if (geometry.counters() != Counters.HOST) {
            kernels.append(scalar.fill("summary.cl")).append('\n');
        }
        if (geometry.products().isEmpty()) {
            sinks(0).forEach(this::map);
        } else {
            kernels.append(scalar.fill("product.cl")).append('\n');
            IntStream.of(geometry.width(), 1).distinct().forEach(this::products);
        }
        String text = scalar.with(Map.of(
                        "library",
                        library.source(),
                        "groupSize",
                        geometry.groupSize(),
                        "groups",
                        key.groups(),
                        "contiguous",
                        geometry.shape() == Shape.CPU ? 1 : 0,
                        "firstBucket",
                        Binning.FIRST_BUCKET,
                        "dropped",
                        Binning.DROPPED,
                        "scalarBytes",
                        key.scalarBytes(),
                        "flagBytes",
                        key.flagBytes(),
                        "kernels",
                        kernels))
                .fill("program.cl");
        return new ProgramSource(text, Map.copyOf(names));
    }

    private List<OutputForm> sinks(int pass) {
        if (pass < bodies.size() - 1) {
            return List.of(OutputForm.VECTORS);
        } else if (new Ends(bodies.get(pass)).codes().isEmpty()) {
            return List.of(OutputForm.ARRAYS);
        }
        return geometry.counters() == Counters.HOST
                ? List.of(OutputForm.BUCKETS)
                : List.of(OutputForm.COUNTS, OutputForm.BUCKETS);
    }

    private void map(OutputForm sink) {
        int width = geometry.width();
        List<Element> inputs = key.code().inputs();
        StringBuilder load = new StringBuilder();
        for (int column = 0; column < inputs.size(); column++) {
            Element element = inputs.get(column);
            String type = ClTypes.name(element.type(), width);
            String stored = "((global const " + ClTypes.name(element, width) + " *) (COLUMNS + " + column
                    + " * (long) columnBytes))[w.task]";
            boolean widened = element != Element.of(element.type());
            load.append("const " + type + " in" + column + " = "
                    + (widened ? "convert_" + type + "(" + stored + ")" : stored) + ";\n");
        }
        if (bodies.get(0).usesPosition()) {
            load.append(Substitutions.at(width)
                    .with(Map.of("column", inputs.size()))
                    .fill("position.cl"));
        }
        add(
                new ProgramSource.Role(0, width, sink, false),
                "map",
                code(0, width, sink).with(Map.of("load", load)),
                "map.cl");
    }

    private void products(int width) {
        StringBuilder load = new StringBuilder();
        for (int column = 0; column < key.code().inputs().size(); column++) {
            Element element = key.code().inputs().get(column);
            load.append(Substitutions.at(width)
                    .with(Map.of(
                            "column",
                            column,
                            "element",
                            ClTypes.name(element, 1),
                            "type",
                            ClTypes.name(element.type(), 1)))
                    .fill("gather.cl"));
        }
        Substitutions interleave = code(0, width, OutputForm.VECTORS).with(Map.of("load", load));
        add(new ProgramSource.Role(0, width, OutputForm.VECTORS, false), "interleave", interleave, "interleave.cl");
        for (int pass = 1; pass < bodies.size(); pass++) {
            for (OutputForm sink : sinks(pass)) {
                product(pass, width, sink);
            }
        }
    }

    private void product(int pass, int width, OutputForm sink) {
        Product product = geometry.products().get(pass - 1);
        String at = sink == OutputForm.VECTORS
                ? "(w.block * allRows + firstRow + row) * " + width
                : "w.block * " + width + " * allRows + firstRow + row";
        Substitutions holes = code(pass, width, sink)
                .with(Map.of(
                        "real", ClTypes.name(bodies.get(pass - 1).vectorElement(), 1),
                        "L", product.lanes(),
                        "K", product.unitSteps(),
                        "carries", product.carries() ? 1 : 0,
                        "at", at));
        if (product.carries()) {
            add(new ProgramSource.Role(pass, width, OutputForm.VECTORS, true), "carry", holes, "carry.cl");
        }
        String skeleton = product.splits()
                ? "product-split.cl"
                : product.kernel() == SpmvKernel.LANES ? "product-lanes.cl" : "product-row.cl";
        Substitutions finished = holes.with(Map.of("finishRow", holes.fill("finish-row.cl")));
        add(new ProgramSource.Role(pass, width, sink, false), "spmv", finished, skeleton);
    }

    private Substitutions code(int pass, int width, OutputForm sink) {
        boolean scattered = pass > 0 && sink != OutputForm.VECTORS;
        return new BodyCode(bodies.get(pass), sink, geometry, Substitutions.at(width), library, scattered).fill();
    }

    /** A long chain of like products shares one kernel. */
    private void add(ProgramSource.Role role, String kind, Substitutions holes, String skeleton) {
        String text = holes.with(Map.of("name", UNNAMED)).fill(skeleton);
        names.put(role, namesByText.computeIfAbsent(text, added -> {
            String name = kind + role.pass() + "_x" + role.width()
                    + (role.carry() ? "" : "_to_" + role.sink().name().toLowerCase(Locale.ROOT));
            kernels.append(text.replace(UNNAMED, name)).append('\n');
            return name;
        }));
    }
}
