package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Kernel;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Role;
import io.gpuflux.scheduler.internal.expr.Element;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a plan's program. The text is cached by {@link DevicePlan#key}, so it must depend on nothing else. */
public final class ProgramWriter {
    private static final String UNNAMED = "@name";
    private static final Pattern SIGNATURE = Pattern.compile("KERNEL " + UNNAMED + "\\([^)]*\\)");
    private static final Pattern PARAMETER = Pattern.compile("\\w+(?=[,)])");

    private final DevicePlan plan;
    private final Geometry geometry;
    private final List<Element> inputs;
    private final HelperLibrary library;
    private final Set<String> includes = new LinkedHashSet<>();
    private final StringBuilder text = new StringBuilder();
    private final Map<String, Kernel> byText = new HashMap<>();
    private final Map<Role, Kernel> byRole = new HashMap<>();

    private ProgramWriter(DevicePlan plan) {
        this.plan = plan;
        this.geometry = plan.geometry;
        this.inputs = plan.key.code().inputs();
        this.library = new HelperLibrary();
    }

    public static ProgramSource write(DevicePlan plan) {
        return new ProgramWriter(plan).program();
    }

    private ProgramSource program() {
        if (plan.grain.vector()) {
            includes.add("product.cl");
            for (int width : IntStream.of(geometry.width(), 1).distinct().toArray()) {
                interleave(new Role(0, width, false, false));
                for (int pass = 1; pass <= plan.lastPass(); pass++) {
                    roles(pass, width).forEach(this::product);
                }
            }
        } else {
            roles(0, geometry.width()).forEach(this::map);
        }
        Substitutions scalar = Substitutions.at(1);
        String program = scalar.with("library", library.source())
                .with("groupSize", geometry.groupSize())
                .with("groups", plan.key.groups())
                .with("contiguous", geometry.shape() == Shape.CPU)
                .with("firstBucket", Binning.FIRST_BUCKET)
                .with("dropped", Binning.DROPPED)
                .with("includes", includes.stream().map(scalar::fill).collect(Collectors.joining("\n")))
                .with("kernels", text)
                .fill("program.cl");
        return new ProgramSource(program, Map.copyOf(byRole));
    }

    private List<Role> roles(int pass, int width) {
        Role uncounted = new Role(pass, width, false, false);
        return pass == plan.lastPass() && plan.canCount()
                ? List.of(new Role(pass, width, true, false), uncounted)
                : List.of(uncounted);
    }

    private void map(Role role) {
        String load = load(role, "load.cl");
        if (plan.needsPositions()) {
            load += Substitutions.at(role.width())
                    .with("positions", plan.input.positions())
                    .fill("position.cl");
        }
        add(role, "map", body(role).with("load", load), "map.cl");
    }

    private void interleave(Role role) {
        add(role, "interleave", body(role).with("load", load(role, "gather.cl")), "interleave.cl");
    }

    private String load(Role role, String snippet) {
        StringBuilder load = new StringBuilder();
        for (int column = 0; column < inputs.size(); column++) {
            Element element = inputs.get(column);
            boolean narrow = element != Element.of(element.type());
            load.append(Substitutions.at(role.width())
                    .with("c", column)
                    .with("column", plan.input.column(column))
                    .with("element", ClTypes.name(element, 1))
                    .with("type", ClTypes.name(element.type(), 1))
                    .with("widen", narrow ? "convert_" + ClTypes.name(element.type(), role.width()) : "")
                    .fill(snippet));
        }
        return load.toString();
    }

    private void product(Role role) {
        int width = role.width();
        Product product = geometry.products().get(role.pass() - 1);
        String at = role.pass() < plan.lastPass()
                ? "(w.block * allRows + firstRow + row) * " + width
                : "w.block * " + width + " * allRows + firstRow + row";
        Substitutions values = body(role)
                .with("real", ClTypes.name(plan.body(role.pass() - 1).vectorElement(), 1))
                .with("L", product.lanes())
                .with("K", product.tileSteps())
                .with("carries", product.carries())
                .with("at", at)
                .withFilled("matrix", "matrix.cl")
                .withFilled("finishRow", "finish-row.cl");
        if (product.carries()) {
            add(new Role(role.pass(), width, false, true), "carry", values, "carry.cl");
        }
        String skeleton = product.splits()
                ? "product-split.cl"
                : product.kernel() == SpmvKernel.LANES ? "product-lanes.cl" : "product-row.cl";
        add(role, "spmv", values, skeleton);
    }

    private Substitutions body(Role role) {
        return new BodyWriter(plan, role, library, includes).write();
    }

    /** Kernels with the same text are written once, so a long chain of like products shares one. */
    private void add(Role role, String kind, Substitutions values, String skeleton) {
        byRole.put(role, byText.computeIfAbsent(values.with("name", UNNAMED).fill(skeleton), unnamed -> {
            String results = plan.epilogues(role.pass(), role.counting()).stream()
                    .map(Epilogue::kind)
                    .distinct()
                    .collect(Collectors.joining("_", "_to_", ""));
            String name = kind + role.pass() + "_x" + role.width() + (role.carry() ? "" : results);
            text.append(unnamed.replace(UNNAMED, name)).append('\n');
            return new Kernel(name, parameters(unnamed));
        }));
    }

    /** Reads the parameters' names from the text itself, so that their order is stated nowhere else. */
    private static List<String> parameters(String kernel) {
        String signature =
                SIGNATURE.matcher(kernel).results().findFirst().orElseThrow().group();
        return PARAMETER.matcher(signature).results().map(MatchResult::group).toList();
    }
}
