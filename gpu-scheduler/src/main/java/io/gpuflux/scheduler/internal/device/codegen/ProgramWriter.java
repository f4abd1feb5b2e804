package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Kernel;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Part;
import io.gpuflux.scheduler.internal.device.codegen.ProgramSource.Role;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Recurrence;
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
    private final Plan.Code code;
    private final HelperLibrary library;
    private final Set<String> includes = new LinkedHashSet<>();
    private final StringBuilder text = new StringBuilder();
    private final Map<String, Kernel> byText = new HashMap<>();
    private final Map<Role, Kernel> byRole = new HashMap<>();

    private ProgramWriter(DevicePlan plan) {
        this.plan = plan;
        this.geometry = plan.geometry;
        this.code = plan.key.code();
        this.library = new HelperLibrary();
    }

    public static ProgramSource write(DevicePlan plan) {
        return new ProgramWriter(plan).program();
    }

    private ProgramSource program() {
        code.recurrences().keySet().forEach(this::scan);
        if (plan.grain.vector()) {
            includes.add("product.cl");
            for (int width : IntStream.of(geometry.width(), 1).distinct().toArray()) {
                IntStream.rangeClosed(0, plan.lastPass()).forEach(pass -> pass(pass, width));
            }
        } else {
            pass(0, geometry.width());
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

    private void pass(int pass, int width) {
        if (pass > 0 && plan.scans(pass)) {
            product(new Role(pass, width, false, Part.SUMS));
        }
        for (Role role : roles(pass, width)) {
            if (!plan.readsColumns(pass)) {
                product(role);
            } else if (pass == plan.lastPass()) {
                map(role);
            } else {
                add(role, "interleave", loading(role, "gather.cl", ""), "interleave.cl");
            }
        }
    }

    private List<Role> roles(int pass, int width) {
        Role uncounted = new Role(pass, width, false, Part.BODY);
        return pass == plan.lastPass() && plan.canCount()
                ? List.of(new Role(pass, width, true, Part.BODY), uncounted)
                : List.of(uncounted);
    }

    private void map(Role role) {
        String position = plan.body(role).usesPosition()
                ? Substitutions.at(role.width())
                        .with("positions", plan.input.positions())
                        .fill("position.cl")
                : "";
        add(role, "map", loading(role, "load.cl", position), "map.cl");
    }

    private void scan(int pass) {
        Role role = plan.scan(pass);
        Recurrence recurrence = plan.recurrence(pass);
        int firstField = code.arriving(pass).size();
        Substitutions values = loading(role, "frame-load.cl", "")
                .with("loadState", plan.state.load(recurrence, firstField, plan.input.layout, role.width()))
                .with(
                        "storeState",
                        plan.state.store(
                                recurrence, firstField, plan.output(false).layout(), role.width()));
        add(role, "scan", values, "scan.cl");
    }

    /** Returns a body with the code that loads its columns: from the input, or from where the kernel before left them. */
    private Substitutions loading(Role role, String snippet, String more) {
        BodyWriter body = new BodyWriter(plan, role, library, includes);
        boolean scanned = role.part() == Part.BODY && plan.scans(role.pass());
        List<Element> columns = scanned ? code.columns(role.pass()) : code.arriving(role.pass());
        StringBuilder load = new StringBuilder();
        for (int column = 0; column < columns.size(); column++) {
            String address;
            if (scanned || role.pass() > 0) {
                address = scanned ? ScanEpilogue.buffer(column) : SumsEpilogue.BUFFER;
                body.addParameter("global const uchar *restrict " + address);
            } else {
                address = plan.input.column(column);
            }
            Element element = columns.get(column);
            boolean narrow = element != Element.of(element.type());
            load.append(Substitutions.at(role.width())
                    .with("c", column)
                    .with("column", address)
                    .with("element", ClTypes.name(element, 1))
                    .with("type", ClTypes.name(element.type(), 1))
                    .with("widen", narrow ? "convert_" + ClTypes.name(element.type(), role.width()) : "")
                    .fill(snippet));
        }
        return body.write().with("load", load + more);
    }

    private void product(Role role) {
        int width = role.width();
        Product product = geometry.products().get(role.pass() - 1);
        String at = role.part() == Part.BODY && role.pass() < plan.lastPass()
                ? "(w.block * allRows + firstRow + row) * " + width
                : "w.block * " + width + " * allRows + firstRow + row";
        Substitutions values = new BodyWriter(plan, role, library, includes)
                .write()
                .with("real", ClTypes.name(plan.body(role.pass() - 1).vectorElement(), 1))
                .with("L", product.lanes())
                .with("K", product.tileSteps())
                .with("carries", product.carries())
                .with("at", at)
                .withFilled("matrix", "matrix.cl")
                .withFilled("finishRow", "finish-row.cl");
        if (product.carries()) {
            add(new Role(role.pass(), width, false, Part.CARRY), "carry", values, "carry.cl");
        }
        String skeleton = product.splits()
                ? "product-split.cl"
                : product.kernel() == SpmvKernel.LANES ? "product-lanes.cl" : "product-row.cl";
        add(role, "spmv", values, skeleton);
    }

    /** Kernels with the same text are written once, so a long chain of like products shares one. */
    private void add(Role role, String kind, Substitutions values, String skeleton) {
        byRole.put(role, byText.computeIfAbsent(values.with("name", UNNAMED).fill(skeleton), unnamed -> {
            String results = plan.epilogues(role).stream()
                    .map(Epilogue::kind)
                    .distinct()
                    .collect(Collectors.joining("_", "_to_", ""));
            String name = kind + role.pass() + "_x" + role.width() + (role.part() == Part.CARRY ? "" : results);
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
