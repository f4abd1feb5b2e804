package io.gpuflux.internal.lambda;

import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * The symbolic execution of one call of a method. Both sides of a fork are executed, in the order of the code. A frame
 * waits at a jump's target until every frame that can get there has arrived, and they go on as one. A frame that jumps
 * backwards waits until the rest of the loop's body is done.
 */
final class Invocation {
    private final Translation translation;
    private final Logic logic;
    private final Executable method;
    private final MethodCode code;
    private final List<Value> arguments;
    private final JdkIntrinsics.@Nullable Call jdkCall;
    private final LoopUnroller unroller;
    private final TreeMap<Stop, List<StackFrame>> waiting = new TreeMap<>(Stop.ORDER);
    private final List<StackFrame> returned = new ArrayList<>();
    private int pc;

    /** Where frames wait: at an instruction, or at the end of a loop that they will repeat. */
    private record Stop(int position, @Nullable NaturalLoop repeated) {
        static final Comparator<Stop> ORDER = Comparator.comparingInt(Stop::position)
                .thenComparingInt(stop -> stop.repeated == null ? Integer.MIN_VALUE : -stop.repeated.start());
    }

    /** {@code jdkCall} is the user's call that led into this method of the JDK, or null in the user's own code. */
    Invocation(
            Translation translation, Executable method, List<Value> arguments, JdkIntrinsics.@Nullable Call jdkCall) {
        this.translation = translation;
        this.logic = translation.logic;
        this.method = method;
        this.code = ClassFiles.code(method);
        this.arguments = arguments;
        this.jdkCall = jdkCall;
        this.unroller = new LoopUnroller(translation, code);
    }

    boolean isUsers() {
        return jdkCall == null;
    }

    StackTraceElement place() {
        return new StackTraceElement(method.getDeclaringClass().getName(), code.method.name, code.file, code.line(pc));
    }

    /** Whether this is recursion. Calling the same method on other objects is not: a chain of objects has an end. */
    boolean repeats(Invocation other) {
        return method.equals(other.method) && references().equals(other.references());
    }

    /** Notes a read at a constant index, which ends any loop around it once the index has passed the array's end. */
    void observeIndex(long index, int outside) {
        unroller.observeIndex(pc, index, outside);
    }

    Value run(Branch branch) {
        translation.stack.push(this);
        refuseHandlers();
        InstructionEvaluator instructions = new InstructionEvaluator(translation, method.getDeclaringClass(), jdkCall);
        StackFrame first = new StackFrame(code.method.maxLocals, branch);
        int slot = 0;
        for (Value argument : arguments) {
            first.locals[slot] = argument;
            slot += instructions.size(argument);
        }
        waiting.put(new Stop(0, null), List.of(first));
        while (!waiting.isEmpty()) {
            Map.Entry<Stop, List<StackFrame>> next = waiting.pollFirstEntry();
            NaturalLoop repeated = next.getKey().repeated();
            pc = repeated == null ? next.getKey().position() : repeated.start();
            if (repeated == null || unroller.repeats(repeated)) {
                runBlock(translation.merger.merge(next.getValue()), instructions);
            }
        }
        // Not in a finally block: when a limit stops the translation, the stack tells the user where.
        translation.stack.pop();
        return returned.isEmpty()
                ? neverReturned()
                : translation.merger.merge(returned).pop();
    }

    private Value neverReturned() {
        // After a refusal the caller goes on, to find more problems.
        return translation.isRefused() ? translation.standIn(Members.result(code.method.desc)) : Value.Opaque.THROWN;
    }

    private List<Value> references() {
        return arguments.stream().filter(Value.Reference.class::isInstance).toList();
    }

    private void refuseHandlers() {
        if (Modifier.isSynchronized(method.getModifiers())) {
            translation.report(Refusal.lock());
        }
        for (TryCatchBlockNode block : code.method.tryCatchBlocks) {
            // A synchronized block has a handler of its own, and is reported when it is reached.
            if (block.type != null || !code.contains(Opcodes.MONITORENTER)) {
                pc = code.position(block.start);
                translation.report(new Refusal(
                        "uses try", "Test for the case with an if, or handle the error with onErrorResume."));
            }
        }
    }

    private void runBlock(StackFrame frame, InstructionEvaluator instructions) {
        while (true) {
            translation.budget.spendInstruction(logic.nodes.size());
            if (jdkCall == null && code.onlyThrows(pc) && code.at(pc).getOpcode() >= 0) {
                translation.checkThrow(frame.branch, logic.always, ThrowPaths.exceptionAt(code, pc, instructions));
                return;
            }
            AbstractInsnNode instruction = code.at(pc);
            if (transfers(instruction, frame, instructions)) {
                return;
            }
            instructions.execute(instruction, frame);
            if (frame.hasThrown()) {
                return;
            }
            if (code.isTarget(pc + 1)) {
                go(pc + 1, frame);
                return;
            }
            pc++;
        }
    }

    /** Runs an instruction if it is one that ends a block, and tells whether it was. */
    private boolean transfers(AbstractInsnNode instruction, StackFrame frame, InstructionEvaluator instructions) {
        int opcode = instruction.getOpcode();
        if (instruction instanceof JumpInsnNode jump) {
            if (opcode == Opcodes.GOTO) {
                go(code.position(jump.label), frame);
            } else {
                go(pc + 1, fork(instructions.condition(opcode, frame), jump.label, frame));
            }
        } else if (instruction instanceof TableSwitchInsnNode table) {
            choose(IntStream.rangeClosed(table.min, table.max).boxed().toList(), table.labels, table.dflt, frame);
        } else if (instruction instanceof LookupSwitchInsnNode lookup) {
            choose(lookup.keys, lookup.labels, lookup.dflt, frame);
        } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
            StackFrame result = new StackFrame(0, frame.branch);
            result.push(opcode == Opcodes.RETURN ? Value.Opaque.MIXED : frame.pop());
            returned.add(result);
        } else if (jdkCall != null && (opcode == Opcodes.ATHROW || instructions.makesException(instruction))) {
            translation.check(frame.branch, logic.always, jdkCall, jdkCall.operands());
        } else {
            return false;
        }
        return true;
    }

    private void choose(List<Integer> keys, List<LabelNode> labels, LabelNode otherwise, StackFrame frame) {
        int value = frame.popNode();
        Map<LabelNode, Integer> cases = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            if (!labels.get(i).equals(otherwise)) {
                cases.merge(
                        labels.get(i),
                        logic.equal(value, logic.nodes.constant(keys.get(i).intValue())),
                        logic::or);
            }
        }
        LabelNode last = otherwise;
        if (!cases.isEmpty() && MethodCode.isHiddenDefault(otherwise)) {
            int matched = cases.values().stream().reduce(logic.never, logic::or);
            translation.check(frame.branch, logic.not(matched), Invocation::noCase, List.of());
            // Rows that match no case have thrown, so they may as well take the last one.
            last = List.copyOf(cases.keySet()).get(cases.size() - 1);
            cases.remove(last);
        }
        StackFrame rest = frame;
        for (Map.Entry<LabelNode, Integer> each : cases.entrySet()) {
            rest = rest == null ? null : fork(each.getValue(), each.getKey(), rest);
        }
        go(code.position(last), rest);
    }

    /** Java 17 throws a {@link LinkageError} here, which Reactor would not deliver to the subscriber. */
    private static RuntimeException noCase(long[] details) {
        return new IllegalStateException("A switch has no case for a constant that its enum has gained. Recompile it.");
    }

    /** Sends the rows that meet a condition to a label, and returns the frame of the others, if there can be any. */
    private @Nullable StackFrame fork(int condition, LabelNode label, StackFrame frame) {
        unroller.observe(pc, condition);
        if (condition == logic.always) {
            go(code.position(label), frame);
            return null;
        }
        if (condition != logic.never) {
            go(code.position(label), frame.copy(frame.branch.side(logic, condition)));
            frame.branch = frame.branch.side(logic, logic.not(condition));
        }
        return frame;
    }

    private void go(int target, @Nullable StackFrame frame) {
        if (frame != null) {
            NaturalLoop loop = target > pc
                    ? null
                    : code.loops().stream()
                            .filter(each -> each.start() == target)
                            .findFirst()
                            .orElseThrow();
            waiting.computeIfAbsent(new Stop(loop == null ? target : loop.end(), loop), stop -> new ArrayList<>())
                    .add(frame);
        }
    }
}
