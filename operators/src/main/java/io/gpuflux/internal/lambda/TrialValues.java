package io.gpuflux.internal.lambda;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Makes up the arguments of one row of a {@link Trial}. An object is made only by a constructor that does nothing but check
 * and store its arguments, since the user did not ask for it.
 */
final class TrialValues {
    /** Ordinary values come first, since a short trial takes only the first rows. Small ones are fit to be indexes. */
    private static final double[] NUMBERS = {
        3,
        0.7,
        -2.5,
        1234.5,
        0,
        1,
        2,
        -1,
        5.25,
        7,
        10,
        0.1,
        17.3,
        42,
        75,
        100,
        250,
        404,
        503,
        -0.3,
        -40,
        -3000,
        1e-4,
        1e4,
        86_400,
        2.5e6,
        1e9,
        1.7e12,
        -1e9,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY
    };

    static final int ROWS = NUMBERS.length;

    private static final int ARRAY_LENGTH = 64;
    private static final int MAX_DEPTH = 3;

    /** The classes whose methods a constructor may call, besides an array's {@code clone}. */
    private static final Set<String> HARMLESS = Set.of(
            "java/lang/Object",
            "java/lang/Record",
            "java/lang/Math",
            "java/lang/Double",
            "java/lang/Float",
            "java/util/Objects",
            "kotlin/jvm/internal/Intrinsics",
            "scala/Product");

    /** These reach shared state, or allocate an array of a made-up length. */
    private static final Set<Integer> HARMFUL =
            Set.of(Opcodes.GETSTATIC, Opcodes.PUTSTATIC, Opcodes.NEWARRAY, Opcodes.ANEWARRAY, Opcodes.MULTIANEWARRAY);

    private int next;

    TrialValues(int row) {
        next = row;
    }

    /** Returns a value of a type, boxed if that is primitive, or null if none can be made. */
    @Nullable
    Object of(Class<?> type) {
        return of(type, 0);
    }

    private @Nullable Object of(Class<?> type, int depth) {
        Primitive primitive = type.isPrimitive() ? Primitive.of(type) : Primitive.boxedBy(type);
        if (primitive != null) {
            return number(primitive);
        } else if (type == String.class) {
            return "text";
        } else if (type.isEnum()) {
            // An enum has no constants yet if its own constructor makes the operator.
            Object[] constants = type.getEnumConstants();
            return constants == null || constants.length == 0 ? null : constants[next++ % constants.length];
        } else if (type.isArray() && type.getComponentType().isPrimitive()) {
            Object array = Array.newInstance(type.getComponentType(), ARRAY_LENGTH);
            int start = next;
            for (int i = 0; i < ARRAY_LENGTH; i++) {
                // A sum over entries that are not all finite would tell nothing.
                next = (start + i) % (ROWS - 3);
                Array.set(array, i, number(Primitive.of(type.getComponentType())));
            }
            next = start + 1;
            return array;
        }
        return depth == MAX_DEPTH || type.isArray() || Members.isJdk(type) || Modifier.isAbstract(type.getModifiers())
                ? null
                : instance(type, depth);
    }

    private Object number(Primitive primitive) {
        int place = next++;
        double value = NUMBERS[place % ROWS];
        return switch (primitive) {
            case BOOLEAN -> Boolean.valueOf(place % 2 == 0);
            case FLOAT -> Float.valueOf((float) value);
            case DOUBLE -> Double.valueOf(value);
            default -> primitive.boxed((long) value);
        };
    }

    private @Nullable Object instance(Class<?> type, int depth) {
        try {
            if (hasFinalizer(type)) {
                return null;
            }
            Constructor<?> widest = Arrays.stream(type.getDeclaredConstructors())
                    .filter(constructor -> isPlain(constructor) && constructor.trySetAccessible())
                    .max(Comparator.comparingInt(Constructor::getParameterCount))
                    .orElse(null);
            return widest == null
                    ? null
                    : widest.newInstance(Arrays.stream(widest.getParameterTypes())
                            .map(parameter -> of(parameter, depth + 1))
                            .toArray());
        } catch (ReflectiveOperationException | Refusal | LinkageError unmade) {
            return null;
        }
    }

    /** A finalizer would take a made-up number for an address to free, or a file to close. */
    private static boolean hasFinalizer(Class<?> type) {
        return Members.method(type, "finalize", "()V").getDeclaringClass() != Object.class;
    }

    private static boolean isPlain(Constructor<?> constructor) {
        MethodCode code = ClassFiles.code(constructor);
        String own = constructor.getDeclaringClass().getName().replace('.', '/');
        for (int pc = 0; pc < code.method.instructions.size(); pc++) {
            AbstractInsnNode instruction = code.at(pc);
            boolean makesException = code.onlyThrows(pc);
            boolean harmless = instruction instanceof MethodInsnNode call
                    ? HARMLESS.contains(call.owner)
                            || call.owner.startsWith("[")
                            || (makesException && call.owner.startsWith("java/lang/"))
                    : !HARMFUL.contains(instruction.getOpcode());
            // An enum constant among the arguments is the user's real one, and may have fields that change.
            boolean reachesOut = instruction instanceof FieldInsnNode field && !field.owner.equals(own);
            if (!harmless || reachesOut) {
                return false;
            }
        }
        // A loop would run to a made-up count.
        return code.loops().isEmpty();
    }
}
