package io.gpuflux.internal.lambda;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** The instructions of one method. It holds no class, so keeping it keeps no class loader alive. */
final class MethodCode {
    /** The exceptions thrown by the default that javac adds to an exhaustive switch: before Java 21, and since. */
    private static final Set<String> NO_MATCH =
            Set.of("java/lang/IncompatibleClassChangeError", "java/lang/MatchException");

    final MethodNode method;
    final @Nullable String file;
    private final AbstractInsnNode[] instructions;
    private final int[] lines;
    private final Map<LabelNode, Integer> labels = new HashMap<>();
    private final BitSet targets = new BitSet();
    private final List<NaturalLoop> loops;
    private final BitSet throwPaths;

    MethodCode(MethodNode method, @Nullable String file) {
        this.method = method;
        this.file = file;
        this.instructions = method.instructions.toArray();
        this.lines = new int[instructions.length];
        int line = -1;
        for (int pc = 0; pc < instructions.length; pc++) {
            if (instructions[pc] instanceof LabelNode label) {
                labels.put(label, pc);
                line = label.getNext() instanceof LineNumberNode number ? number.line : line;
            }
            lines[pc] = line;
        }
        List<List<Integer>> successors = IntStream.range(0, instructions.length)
                .mapToObj(this::successors)
                .toList();
        IntStream.range(0, instructions.length).forEach(pc -> jumps(pc).forEach(targets::set));
        this.loops = NaturalLoop.find(successors);
        this.throwPaths = ThrowPaths.find(instructions, successors);
    }

    AbstractInsnNode at(int pc) {
        return instructions[pc];
    }

    /** Returns an instruction's line in the source, or -1 without debug information. */
    int line(int pc) {
        return lines[pc];
    }

    int position(LabelNode label) {
        return Objects.requireNonNull(labels.get(label));
    }

    boolean isTarget(int pc) {
        return targets.get(pc);
    }

    /** Whether every way from an instruction leads to a throw. */
    boolean onlyThrows(int pc) {
        return throwPaths.get(pc);
    }

    /** Returns the loops, inner ones first. */
    List<NaturalLoop> loops() {
        return loops;
    }

    boolean contains(int opcode) {
        return Arrays.stream(instructions).anyMatch(instruction -> instruction.getOpcode() == opcode);
    }

    /** Whether a switch's label is the default that the compiler adds, in case an enum gains a constant later. */
    static boolean isHiddenDefault(LabelNode label) {
        AbstractInsnNode first = label;
        while (first.getOpcode() < 0) {
            first = first.getNext();
        }
        return first.getOpcode() == Opcodes.NEW && NO_MATCH.contains(((TypeInsnNode) first).desc);
    }

    List<Integer> successors(int pc) {
        int opcode = instructions[pc].getOpcode();
        boolean stops = (opcode >= Opcodes.GOTO && opcode <= Opcodes.RETURN)
                || opcode == Opcodes.ATHROW
                || pc + 1 == instructions.length;
        return Stream.concat(jumps(pc), stops ? Stream.empty() : Stream.of(pc + 1))
                .toList();
    }

    private Stream<Integer> jumps(int pc) {
        Stream<LabelNode> jumps = Stream.empty();
        if (instructions[pc] instanceof JumpInsnNode jump) {
            jumps = Stream.of(jump.label);
        } else if (instructions[pc] instanceof TableSwitchInsnNode table) {
            jumps = cases(table.labels, table.dflt);
        } else if (instructions[pc] instanceof LookupSwitchInsnNode lookup) {
            jumps = cases(lookup.labels, lookup.dflt);
        }
        return jumps.map(this::position);
    }

    /** A hidden default is left out, so that it does not count as a way out of a loop. */
    private static Stream<LabelNode> cases(List<LabelNode> labels, LabelNode otherwise) {
        return Stream.concat(labels.stream(), Stream.of(otherwise))
                .filter(label -> !label.equals(otherwise) || !isHiddenDefault(label));
    }
}
