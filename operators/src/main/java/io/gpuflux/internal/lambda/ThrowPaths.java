package io.gpuflux.internal.lambda;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds the code that can only end in a {@code throw}. A kernel just raises its flag on getting there, so that code is not
 * translated, and may do anything to make its exception.
 */
final class ThrowPaths {
    /** Enough for a check that leaves its {@code throw} to a helper of a helper. */
    private static final int CALLS_TO_A_THROW = 2;

    private ThrowPaths() {}

    /** Returns the instructions from which every way leads to a throw. A loop might never get there, so it is not one. */
    static BitSet find(AbstractInsnNode[] instructions, List<List<Integer>> successors) {
        BitSet found = new BitSet();
        for (int pc = instructions.length - 1; pc >= 0; pc--) {
            List<Integer> next = successors.get(pc);
            found.set(
                    pc,
                    instructions[pc].getOpcode() == Opcodes.ATHROW
                            || (!next.isEmpty() && next.stream().allMatch(found::get)));
        }
        return found;
    }

    /** Returns the name of the first exception that is made from such an instruction on, or null if it makes none. */
    static @Nullable String exceptionAt(MethodCode code, int start, InstructionEvaluator instructions) {
        int pc = start;
        while (code.at(pc).getOpcode() != Opcodes.ATHROW) {
            if (instructions.makesException(code.at(pc))) {
                return ((TypeInsnNode) code.at(pc)).desc;
            }
            pc = code.successors(pc).get(0);
        }
        return null;
    }

    /**
     * Whether a method that returns nothing may be a check, such as Kotlin's for null or Guava's of an argument. It is if
     * it can throw, and needs no object but a singleton's, as Scala's {@code require} does.
     */
    static boolean isCheck(Method method) {
        return canThrow(method, CALLS_TO_A_THROW);
    }

    private static boolean canThrow(Method method, int calls) {
        Class<?> owner = method.getDeclaringClass();
        boolean stateless =
                Modifier.isStatic(method.getModifiers()) || owner.getName().endsWith("$");
        if (!stateless
                || Members.isJdk(owner)
                || (method.getModifiers() & (Modifier.NATIVE | Modifier.ABSTRACT)) != 0) {
            return false;
        }
        MethodCode code = ClassFiles.code(method);
        if (code.contains(Opcodes.ATHROW)) {
            return true;
        }
        for (AbstractInsnNode instruction : code.method.instructions.toArray()) {
            if (calls > 0
                    && instruction instanceof MethodInsnNode call
                    && call.desc.endsWith(")V")
                    && !call.name.equals("<init>")) {
                if (canThrow(Members.method(Members.load(call.owner, owner), call.name, call.desc), calls - 1)) {
                    return true;
                }
            }
        }
        return false;
    }
}
