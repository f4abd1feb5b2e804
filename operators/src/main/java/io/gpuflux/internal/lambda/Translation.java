package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Type;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to execute a lambda's bytecode symbolically, with nodes in place of values.
 *
 * <p>Every captured value starts as a kernel argument. When it turns out that a loop's trip count depends on such a
 * value, the value is pinned, which makes it a constant, and a new attempt starts. So as few values as possible are
 * compiled in, and a change to any other needs no new kernel.
 */
final class Translation {
    final Logic logic = new Logic();
    final Nodes nodes = logic.nodes;
    final FrameMerger merger = new FrameMerger(logic);
    final Signature signature;
    final CapturedValues captured;
    final Bindings bindings;
    final TranslationBudget budget;
    final SymbolicHeap heap;
    final LocalHeap locals;
    final ItemHeap items;
    final JdkIntrinsics intrinsics;
    final Inliner inliner;
    /** The methods being inlined, innermost first. */
    final Deque<Invocation> stack = new ArrayDeque<>();
    /** The conditions met in loops. If a limit is exceeded, their captured values are pinned for one more try. */
    final Set<Integer> loopConditions = new HashSet<>();

    private final RefusalReport problems = new RefusalReport();
    private final Map<Integer, Check> checks = new LinkedHashMap<>();
    /** For each condition that has been checked, the nodes that say for which rows. */
    private final Map<Integer, Set<Integer>> checkedRows = new HashMap<>();

    /** The nodes of the numbers that the lambda is called with. */
    private final List<Integer> parameters = new ArrayList<>();

    private int refusals;
    private int standIns;
    private int columns;

    /** A finished translation, for this instance of the lambda and for later ones. */
    record Result(ItemFunction function, CachedTranslation cached) {}

    /** Abandons an attempt for another, which knows what this one has learnt. */
    static final class Restart extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Restart() {
            super(null, null, false, false);
        }
    }

    private Translation(Signature signature, CapturedValues captured, TranslationBudget budget, Set<Method> uninlined) {
        this.signature = signature;
        this.captured = captured;
        this.budget = budget;
        this.bindings = new Bindings(captured, logic);
        this.heap = new SymbolicHeap(this);
        this.locals = new LocalHeap(this);
        this.items = new ItemHeap(this, uninlined);
        this.intrinsics = new JdkIntrinsics(this, signature.math());
        this.inliner = new Inliner(this);
    }

    static Result of(Object lambda, Signature signature, CaptureReader reader) {
        CapturedValues captured = new CapturedValues(lambda, reader);
        TranslationBudget budget = new TranslationBudget();
        Set<Method> uninlined = new HashSet<>();
        while (true) {
            try {
                return new Translation(signature, captured, budget, uninlined).run();
            } catch (Restart restart) {
                budget.restart();
            }
        }
    }

    /** Restarts the translation with the captured values behind these nodes pinned, unless they all are already. */
    void specialize(Collection<Integer> roots) {
        if (bindings.pin(roots)) {
            throw new Restart();
        }
    }

    /** Notes that Java throws here, for the rows of a branch that meet a condition. */
    void check(Branch branch, int condition, Check.Thrower thrower, List<Integer> details) {
        Set<Integer> checked = checkedRows.computeIfAbsent(condition, first -> new HashSet<>());
        int opposite = logic.not(condition);
        for (Branch outer = branch; outer != null; outer = outer.parent) {
            // The lambda has tested for it, or these rows have been checked already.
            if (outer.condition == opposite || checked.contains(outer.reached)) {
                return;
            }
        }
        checked.add(branch.reached);
        int failed = logic.and(branch.reached, condition);
        if (failed != logic.never) {
            checks.computeIfAbsent(failed, key -> new Check(failed, thrower, details, trace()));
        }
    }

    /** Notes a throw whose exception only the lambda itself can make, with the name of its class if that is known. */
    void checkThrow(Branch branch, int condition, @Nullable String type) {
        check(branch, condition, new Rethrow.Place(type), parameters);
    }

    void report(Refusal refusal) {
        refusals++;
        problems.add(refusal, trace());
    }

    /** Returns how many refusals have been reported, repeated ones too. */
    int refusals() {
        return refusals;
    }

    boolean isRefused() {
        return !problems.isEmpty();
    }

    /** Returns the result of an action, or else reports its refusal and returns a stand-in of the described type. */
    Value attempt(String descriptor, Supplier<Value> action) {
        try {
            return action.get();
        } catch (Refusal refusal) {
            report(refusal);
        } catch (LinkageError e) {
            report(new Refusal("uses a class that cannot be loaded (" + e + ")", "Check the class path."));
        }
        return standIn(descriptor);
    }

    /** Returns a placeholder for a refused operation's result, so that the translation can look for more problems. */
    Value standIn(String descriptor) {
        Primitive primitive = Primitive.described(descriptor);
        return primitive == null ? Value.Opaque.REFUSED : new Value.Scalar(nodes.input(primitive.type, --standIns));
    }

    private Result run() {
        List<Value> arguments = new ArrayList<>(List.of(new Value.Reference(CapturedValues.LAMBDA)));
        signature.parameters().forEach(shape -> arguments.add(argument(shape)));
        Class<?> lambda = captured.object(CapturedValues.LAMBDA).getClass();
        try {
            Value value = attempt(
                    "V",
                    () -> inliner.virtual(
                            Members.functional(lambda, arguments.size() - 1), arguments, Branch.root(logic)));
            List<Integer> results = isRefused() ? List.of() : results(value, signature.result());
            if (!isRefused()) {
                Expression written = nodes.build(results, List.copyOf(checks.values()));
                TranslationBudget.requireFit(written);
                ItemFunction function = new ItemFunction(signature.math().link(written), items.columns());
                return new Result(function, new CachedTranslation(signature, function, captured, bindings));
            }
        } catch (TranslationBudget.Exceeded exceeded) {
            specialize(loopConditions);
            report(exceeded.refusal);
        }
        // The user may mend the code, and swap it in.
        ClassFiles.forget();
        throw problems.exception(lambda);
    }

    private Value argument(Signature.Shape shape) {
        if (shape instanceof Signature.Scalar scalar) {
            return parameter(nodes.input(scalar.type(), columns++));
        } else if (shape instanceof Signature.Item item) {
            return new Value.Item(new ItemPath.Root(item.type()));
        } else if (shape instanceof Signature.Components state) {
            Value[] slots = Members.components(state.type()).stream()
                    .map(component -> argument(new Signature.Scalar(Primitive.of(component.getType()).type)))
                    .toArray(Value[]::new);
            return new Value.Local(new LocalObject(state.type(), logic.always, slots));
        }
        return parameter(nodes.position());
    }

    private Value parameter(int node) {
        parameters.add(node);
        return new Value.Scalar(node);
    }

    private List<Integer> results(Value value, Signature.Shape shape) {
        if (shape instanceof Signature.Scalar scalar) {
            return List.of(result(value, scalar.type()));
        }
        List<Integer> results = new ArrayList<>();
        for (Field field : Members.components(((Signature.Components) shape).type())) {
            Value component = value == Value.Opaque.THROWN
                    ? value
                    : heap.using(
                            value,
                            Branch.root(logic),
                            field.getType().descriptorString(),
                            (record, rows) -> heap.field(record, field, rows));
            results.add(result(component, Primitive.of(field.getType()).type));
        }
        return results;
    }

    private int result(Value value, Type type) {
        int node = value == Value.Opaque.THROWN ? nodes.constant(0) : ((Value.Scalar) value).node();
        return type == Type.BOOLEAN ? logic.isTrue(node) : nodes.cast(type, node);
    }

    /** Returns the stack of the user's methods, or the start of the lambda if none is being executed. */
    List<StackTraceElement> trace() {
        List<StackTraceElement> trace = stack.stream()
                .filter(Invocation::isUsers)
                .map(Invocation::place)
                .toList();
        return trace.isEmpty() ? inliner.entry() : trace;
    }
}
