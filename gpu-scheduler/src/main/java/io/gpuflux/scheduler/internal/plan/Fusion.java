package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.SufficientChecks;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns stages into a plan: a pure function, with one body for each run of stages between matrices. */
public final class Fusion {
    private final Nodes nodes = new Nodes();
    private final List<Body> bodies = new ArrayList<>();
    private final List<Csr> matrices = new ArrayList<>();
    private final int always = nodes.constant(true);
    private final int never = nodes.constant(false);
    private final List<Binning> binnings = new ArrayList<>();
    private final List<Terminal> branches = new ArrayList<>();
    private final SortedMap<Integer, Recurrence> recurrences = new TreeMap<>();
    private final CaptureLayout captureLayout = new CaptureLayout();
    private final Predicate<Check> counted;
    private RecurrenceBuilder scans;
    private List<Integer> values;

    private int kept = always;
    private int failed = never;

    private Fusion(List<Element> inputs, Predicate<Check> counted) {
        this.counted = counted;
        values = IntStream.range(0, inputs.size())
                .mapToObj(column -> nodes.input(inputs.get(column).type(), column))
                .toList();
        scans = new RecurrenceBuilder(nodes, inputs.size(), 0);
    }

    /** Fuses stages that the caller has found to fit: no filter stands before a matrix, a scan or an indexed map. */
    public static Plan fuse(List<Element> inputs, List<Stage> stages) {
        Fusion fusion = new Fusion(inputs, check -> true);
        List<Terminal> main = fusion.line(stages);
        if (!stages.isEmpty() && Stage.passInput(stages)) {
            // The host has those values already.
            main = List.of();
        }
        fusion.endBody(Stream.concat(main.stream(), fusion.branches.stream()).toList());
        return fusion.plan(inputs, stages);
    }

    /**
     * Returns a plan over the same inputs and captures, whose value is 1 for a row that fails one of some checks, and
     * otherwise 0. It cannot fail itself. The plan must have no matrix and no scan.
     */
    public static Plan failing(Plan plan, Predicate<Check> checks) {
        Fusion fusion = new Fusion(plan.inputs(), checks);
        fusion.line(plan.stages());
        int fails = fusion.nodes.select(fusion.failed, fusion.nodes.constant(1), fusion.nodes.constant(0));
        fusion.failed = fusion.never;
        fusion.endBody(List.of(new Terminal.Values(fails)));
        return fusion.plan(plan.inputs(), List.of());
    }

    private Plan plan(List<Element> inputs, List<Stage> stages) {
        return new Plan(
                List.copyOf(stages),
                new Plan.Code(
                        List.copyOf(inputs),
                        List.copyOf(bodies),
                        Collections.unmodifiableSortedMap(recurrences),
                        stages.stream().anyMatch(Stage.Group.class::isInstance)),
                List.copyOf(matrices),
                List.copyOf(binnings),
                nodes.captures(),
                captureLayout);
    }

    /** Adds the stages of the main line or of a branch, and returns the terminals that they end in. */
    private List<Terminal> line(List<Stage> stages) {
        stages.forEach(this::add);
        Stage last = stages.isEmpty() ? null : stages.get(stages.size() - 1);
        int mask = kept == always ? Node.NONE : kept;
        if (last instanceof Stage.Bin bin) {
            return IntStream.range(0, bin.binnings().size())
                    .mapToObj(column -> histogram(bin, column, mask))
                    .toList();
        } else if (last instanceof Stage.Summarize summarize) {
            return List.of(stats(mask, summarize.ofEach()));
        } else if (last instanceof Stage.Select) {
            return List.of(new Terminal.Survivors(kept, values.get(0), true));
        } else if (last instanceof Stage.Count) {
            return List.of(new Terminal.Count(mask));
        }
        return List.of(
                mask == Node.NONE ? new Terminal.Values(values.get(0)) : new Terminal.Survivors(mask, values.get(0)));
    }

    private void add(Stage stage) {
        if (stage instanceof Stage.Map map) {
            values = List.of(call(map.function(), values));
            scans.passes(values.get(0));
        } else if (stage instanceof Stage.Scan scan) {
            scan(scan);
        } else if (stage instanceof Stage.Filter filter) {
            kept = nodes.apply(Op.AND, kept, call(filter.predicate(), values));
        } else if (stage instanceof Stage.Spmv spmv) {
            endBody(List.of(new Terminal.Values(values.get(0))));
            matrices.add(spmv.matrix());
            scans = new RecurrenceBuilder(nodes, 1, scans.fieldsSoFar());
            values = List.of(nodes.input(nodes.type(values.get(0)), 0));
            failed = never;
        } else if (stage instanceof Stage.Branch branch) {
            List<Integer> before = values;
            int keptBefore = kept;
            // A branch's own terminals come before those of the branches inside it.
            branches.addAll(branches.size(), line(branch.stages()));
            values = before;
            kept = keptBefore;
        }
    }

    private void scan(Stage.Scan scan) {
        List<Integer> carried = scan.carried();
        List<Integer> arguments =
                new ArrayList<>(Collections.nCopies(scan.initial().size(), Node.NONE));
        carried.forEach(field -> arguments.set(field, scans.newField(scan.type(field))));
        arguments.add(values.get(0));
        List<Integer> next = callForAll(scan.step(), arguments);
        values = List.of(call(scan.output(), next));
        scans.add(carried.stream().map(next::get).toList(), values.get(0), failed);
        failed = never;
    }

    private int call(Expression function, List<Integer> arguments) {
        return callForAll(function, arguments).get(0);
    }

    private List<Integer> callForAll(Expression function, List<Integer> arguments) {
        captureLayout.add(function, nodes.captures());
        return inline(function, arguments);
    }

    private List<Integer> inline(Expression function, List<Integer> arguments) {
        int[] moved = nodes.inline(function, arguments);
        List<Check> checks = function.checks().stream().filter(counted).toList();
        for (Check check : SufficientChecks.among(checks, function.nodes())) {
            failed = nodes.apply(Op.OR, failed, nodes.apply(Op.AND, kept, moved[check.failed()]));
        }
        return function.results().stream().map(result -> moved[result]).toList();
    }

    private Terminal stats(int mask, boolean ofEach) {
        int sample = nodes.cast(Type.DOUBLE, values.get(0));
        int number =
                nodes.select(nodes.apply(Op.EQUAL, sample, sample), sample, nodes.constant(Double.POSITIVE_INFINITY));
        return new Terminal.Stats(mask, sample, nodes.select(kept, number, nodes.constant(Double.NaN)), ofEach);
    }

    private Terminal histogram(Stage.Bin bin, int column, int mask) {
        int slot = binnings.size();
        binnings.add(bin.binnings().get(column));
        int sample = bin.unsignedBits() == 0
                ? values.get(column)
                : nodes.apply(Op.AND, values.get(column), nodes.constant((1 << bin.unsignedBits()) - 1));
        int bucket = nodes.cast(
                Type.LONG,
                inline(binnings.get(slot).code(nodes.type(sample)), List.of(sample))
                        .get(0));
        int code = nodes.select(kept, nodes.cast(Type.INT, bucket), nodes.constant(Binning.DROPPED));
        int value = nodes.cast(Type.DOUBLE, sample);
        int finite = nodes.type(sample).isFloating()
                ? nodes.apply(Op.LESS, nodes.apply(Op.ABS, value), nodes.constant(Double.POSITIVE_INFINITY))
                : always;
        int summand = nodes.select(nodes.apply(Op.AND, kept, finite), value, nodes.constant(Double.NaN));
        return new Terminal.Histogram(slot, mask, value, bucket, code, summand);
    }

    private void endBody(List<Terminal> terminals) {
        int flag = failed == never ? Node.NONE : failed;
        if (scans.isEmpty()) {
            bodies.add(Body.of(nodes, terminals, flag));
        } else {
            RecurrenceBuilder.Parts parts = scans.split(terminals, flag);
            recurrences.put(bodies.size(), parts.recurrence());
            bodies.add(parts.rest());
        }
    }
}
